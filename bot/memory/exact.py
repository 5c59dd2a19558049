"""An extension that the embedded Hindsight loads: its own PostgreSQL store, less two things that we have no use for.

An approximate index can miss a vendor's one precedent among thousands of other memories; without one, the tags pick
out the vendor's memories and all of those are compared. Links between memories are read only by graph recall, which
our banks have switched off.
"""

from typing import Any

from hindsight_api.engine.memories.postgres import PostgresMemories


class ExactMemories(PostgresMemories):
    derives_semantic_links_internally = True

    async def create_bank_vector_indexes(self, **_: Any) -> None:
        return None

    async def compute_semantic_links_ann(self, **_: Any) -> list[Any]:
        return []

    async def create_semantic_links(self, **_: Any) -> int:
        return 0

    async def create_temporal_links(self, **_: Any) -> int:
        return 0
