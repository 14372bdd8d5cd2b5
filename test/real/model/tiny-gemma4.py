"""Writes a GGUF file with Gemma 4's architecture, vocabulary and chat template, and tiny random weights.

Usage: tiny-gemma4.py LLAMA_SOURCE OUT < VOCABULARY_AS_JSON
"""

import json
import sys
from pathlib import Path

source, out = sys.argv[1:]
sys.path.insert(0, f"{source}/gguf-py")

import gguf  # noqa: E402
import numpy as np  # noqa: E402

WIDTH, HEADS, HEAD, WINDOW = 32, 2, 32, 128
SLIDING = [True, True, False]

writer = gguf.GGUFWriter(out, "gemma4")
vocabulary = json.load(sys.stdin)
writer.add_tokenizer_model(vocabulary["model"])
writer.add_token_list(vocabulary["tokens"])
writer.add_token_types(vocabulary["token_type"])
writer.add_token_merges(vocabulary["merges"])
writer.add_bos_token_id(vocabulary["bos_token_id"])
writer.add_eos_token_id(vocabulary["eos_token_id"])
writer.add_add_bos_token(True)
writer.add_add_space_prefix(False)
writer.add_chat_template(Path(source, "models/templates/google-gemma-4-31B-it.jinja").read_text(encoding="utf-8"))

writer.add_block_count(len(SLIDING))
writer.add_context_length(8192)
writer.add_embedding_length(WIDTH)
writer.add_feed_forward_length(WIDTH)
writer.add_head_count(HEADS)
writer.add_head_count_kv(HEADS)
writer.add_layer_norm_rms_eps(1e-6)
writer.add_sliding_window(WINDOW)
writer.add_sliding_window_pattern(SLIDING)
writer.add_embedding_length_per_layer_input(0)
for size in ("attention.key_length", "attention.value_length", "rope.dimension_count"):
    writer.add_uint32(f"gemma4.{size}", HEAD)
    writer.add_uint32(f"gemma4.{size}_swa", HEAD)

random = np.random.default_rng(0)


def matrix(name, rows, columns, scale=0.2):
    writer.add_tensor(f"{name}.weight", random.normal(0, scale, (rows, columns)).astype(np.float32))


def ones(name, length, value=1):
    writer.add_tensor(f"{name}.weight", np.full(length, value, np.float32))


tokens = len(vocabulary["tokens"])
matrix("token_embd", tokens, WIDTH)
# An output of its own: tied to the input, random weights only echo the last token.
matrix("output", tokens, WIDTH, scale=1)
ones("output_norm", WIDTH)
ones("rope_freqs", HEAD // 2)
for layer in range(len(SLIDING)):
    for norm in ("attn_norm", "post_attention_norm", "ffn_norm", "post_ffw_norm"):
        ones(f"blk.{layer}.{norm}", WIDTH)
    for norm in ("attn_q_norm", "attn_k_norm"):
        ones(f"blk.{layer}.{norm}", HEAD, 0.4)
    for part in ("attn_q", "attn_k", "attn_v"):
        matrix(f"blk.{layer}.{part}", HEADS * HEAD, WIDTH)
    matrix(f"blk.{layer}.attn_output", WIDTH, HEADS * HEAD)
    for part in ("ffn_gate", "ffn_up", "ffn_down"):
        matrix(f"blk.{layer}.{part}", WIDTH, WIDTH)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
