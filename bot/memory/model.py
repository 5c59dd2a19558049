"""The embedding model: the one thing that the embedded Hindsight downloads."""

import os
import sys
from pathlib import Path

from bot.domain.base import Refusal

MODEL_ID = "Xenova/all-MiniLM-L6-v2"
# The 8-bit weights: a quarter of the download, and faster on a CPU.
WEIGHTS = "onnx/model_quantized.onnx"
FILES = (WEIGHTS, "config.json", "special_tokens_map.json", "tokenizer.json", "tokenizer_config.json")


def cached_model() -> Path | None:
    """The model's folder in the user's Hugging Face cache, if it is there."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import try_to_load_from_cache

    cached = [path for name in FILES if isinstance(path := try_to_load_from_cache(MODEL_ID, name), str)]
    return Path(cached[-1]).parent if len(cached) == len(FILES) else None


def fetch_model() -> Path:
    """Once the model is in the cache, the network is not touched."""
    if folder := cached_model():
        return folder
    from huggingface_hub import hf_hub_download

    print(f"Downloading the embedding model {MODEL_ID} (24 MB, once).", file=sys.stderr, flush=True)
    try:
        paths = [hf_hub_download(MODEL_ID, name, token=False) for name in FILES]
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the file system's.
        raise Refusal(
            f"The embedding model {MODEL_ID} could not be downloaded from Hugging Face: {error} "
            "Connect once, or point HF_HOME at a copy of a cache that holds it."
        ) from error
    return Path(paths[-1]).parent
