"""Turns a text into a vector, with ONNX Runtime."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from xxhash import xxh3_64

from index.inverted.arrays import Array
from index.semantic.folder import Model, ModelUnusable

WEIGHTS, TOKENIZER = "model.onnx", "tokenizer.json"
NEEDS_EXTRA = "the `semantic` extra is not installed (docs/semantic.md has the command)"
# The time for a text grows with its tokens, and a subject shows in the first ones.
_MAX_TOKENS = 128


def has_extra() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers")))


def digest_of(weights: bytes, tokenizer: bytes) -> str:
    digest = xxh3_64(weights)
    digest.update(tokenizer)
    return digest.hexdigest()


class Encoder:
    """It may be shared by threads. Each text runs alone on one core.

    Batches are no quicker on a CPU, and a quantised model's result would depend on the others.
    """

    def __init__(self, model: Model, folder: Path) -> None:
        if not has_extra():
            raise ModelUnusable(NEEDS_EXTRA)
        # ONNX Runtime otherwise reports its use to Microsoft, and keeps an id for the device.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        self.model = model
        try:
            weights, tokenizer = ((folder / name).read_bytes() for name in (WEIGHTS, TOKENIZER))
        except OSError:
            raise ModelUnusable("the model for search by meaning is missing") from None
        if digest_of(weights, tokenizer) != model.digest:
            raise ModelUnusable("the model for search by meaning is damaged")
        del weights
        try:
            self._load(folder)
            self._embed("a trial")
        except Exception as error:
            # Neither library's errors have a base of their own.
            cause = " ".join(str(error).split())[:200]
            raise ModelUnusable(f"the model {model.name} does not run ({cause})") from None

    def _load(self, folder: Path) -> None:
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Fatal errors only: the others are raised too.
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            folder / WEIGHTS, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._output = [self._session.get_outputs()[0].name]
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    def query(self, text: str) -> Array:
        return self._embed(self.model.query_prefix + text)

    def passage(self, text: str) -> Array:
        return self._embed(self.model.passage_prefix + text)

    def _embed(self, text: str) -> Array:
        """Of length 1."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        ((tokens,),) = self._session.run(self._output, {name: given[name] for name in self._inputs})
        # Some models pool by themselves.
        tokens = np.atleast_2d(tokens)
        pooled = tokens[0] if self.model.pools_first_token else tokens.mean(axis=0)
        vector: Array = (pooled / max(np.linalg.norm(pooled), 1e-9)).astype(np.float32)
        return vector
