"""An extension that the embedded Hindsight loads: its own PostgreSQL store, without links between memories.

Only graph recall reads links, and our banks have it switched off. Writing them is most of the cost of a retain, and
the only use of an approximate index, which can miss a vendor's one precedent among thousands of other memories.
"""

from typing import Any

from hindsight_api.engine.memories.postgres import PostgresMemories


class UnlinkedMemories(PostgresMemories):
    derives_semantic_links_internally = True

    async def compute_semantic_links_ann(self, **_: Any) -> list[Any]:
        return []

    async def create_semantic_links(self, **_: Any) -> int:
        return 0

    async def create_temporal_links(self, **_: Any) -> int:
        return 0
