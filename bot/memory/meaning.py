"""How near in meaning short phrases are, by the embedding model that the embedded Hindsight uses.

Hindsight's own scores will not do for this: it embeds a whole memory, whose supplier, item and dates drown a phrase.
"""

import asyncio
import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import permutations
from pathlib import Path
from typing import Any

from bot.memory.model import WEIGHTS, cached_model

LONGEST_PHRASE_TOKENS = 64


async def cosines(phrases: Sequence[str]) -> dict[tuple[str, str], float]:
    """For each pair, both ways round. Empty where the model is not on this machine: it is never fetched for this."""
    return await asyncio.to_thread(_cosines, phrases) if len(phrases) > 1 else {}


def _cosines(phrases: Sequence[str]) -> dict[tuple[str, str], float]:
    if (folder := cached_model()) is None:
        return {}
    embed = _embedder(folder)
    return {(one, other): float(embed(one) @ embed(other)) for one, other in permutations(phrases, 2)}


@cache
def _embedder(folder: Path) -> Callable[[str], Any]:
    # onnxruntime reports to its makers unless this is set before it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import numpy as np
    import onnxruntime  # type: ignore[import-untyped]
    from tokenizers import Tokenizer  # type: ignore[import-untyped]

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(LONGEST_PHRASE_TOKENS)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / WEIGHTS, options, providers=["CPUExecutionProvider"])

    @lru_cache(maxsize=4096)
    def embed(phrase: str) -> Any:
        ids = np.array([tokenizer.encode(phrase).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    return embed
