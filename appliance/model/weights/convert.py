"""Turns a folder of safetensors that are laid out as Llama's into a quantised GGUF file, with llama.cpp's own code.

Usage: convert.py LLAMA_SOURCE LIBLLAMA SOURCE_FOLDER ARCHITECTURE PRE_TOKENIZER QUANTISATION OUT

llama.cpp's Llama converter needs only NumPy, where its general one needs gigabytes of PyTorch.
"""

import ctypes
import json
import sys
from pathlib import Path

llama_source, libllama, source, architecture, pre_tokenizer, quantisation, out = sys.argv[1:]
sys.path[:0] = [f"{llama_source}/examples", f"{llama_source}/gguf-py"]

import convert_legacy_llama as converter  # noqa: E402
import gguf  # noqa: E402


def add_vocabulary(output, vocab):
    """The converter alone names no pre-tokenizer, and takes the chat's control tokens for plain text."""
    added = json.loads(Path(source, "tokenizer.json").read_text(encoding="utf-8"))["added_tokens"]
    control = {token["id"] for token in added if token["special"]}
    tokens, _, types = output.extract_vocabulary_from_model(vocab)
    output.gguf.add_tokenizer_model(vocab.tokenizer_model)
    output.gguf.add_tokenizer_pre(pre_tokenizer)
    output.gguf.add_token_list(tokens)
    output.gguf.add_token_types([gguf.TokenType.CONTROL if i in control else kind for i, kind in enumerate(types)])


class QuantizeParams(ctypes.Structure):
    """The start of llama_model_quantize_params; the rest keeps the library's defaults."""

    _fields_ = [("nthread", ctypes.c_int32), ("ftype", ctypes.c_int32), ("rest", ctypes.c_uint64 * 64)]


def quantise(full):
    library = ctypes.CDLL(libllama)
    library.llama_model_quantize_default_params.restype = QuantizeParams
    params = library.llama_model_quantize_default_params()
    params.ftype = gguf.LlamaFileType[f"MOSTLY_{quantisation}"]
    if library.llama_model_quantize(bytes(full), bytes(Path(out)), ctypes.byref(params)) != 0:
        sys.exit("llama.cpp could not quantise the model")


half_precision = Path(f"{out}.f16")
converter.ARCH = gguf.MODEL_ARCH[architecture.upper()]
converter.OutputFile.add_meta_vocab = add_vocabulary
try:
    converter.main([source, "--vocab-type=bpe", "--outtype=f16", "--concurrency=2", f"--outfile={half_precision}"])
    quantise(half_precision)
finally:
    half_precision.unlink(missing_ok=True)
