"""The pretrained model under the judge: fetched once, and kept in Hugging Face's cache."""

import sys
from pathlib import Path

from ontology.records import InputError

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
FILES = ("tokenizer.json", "model.safetensors")


def model_folder() -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache  # slow to import

    paths = [try_to_load_from_cache(MODEL, name, revision=REVISION) for name in FILES]
    if not all(isinstance(path, str) for path in paths):
        print(f"Downloading the checker's model, {MODEL} (290 MB), once, to {constants.HF_HUB_CACHE}.", file=sys.stderr)
        try:
            paths = [hf_hub_download(MODEL, name, revision=REVISION) for name in FILES]
        except Exception as error:  # the hub's client, its HTTP library and the disk share no narrower class
            raise InputError(
                f"no line can be checked without the model {MODEL}, which could not be downloaded "
                f"({type(error).__name__}); connect to huggingface.co, or copy it from another machine's cache to "
                f"{constants.HF_HUB_CACHE}"
            ) from error
    return Path(str(paths[0])).parent
