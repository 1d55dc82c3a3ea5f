"""Turns SmolLM2-135M-Instruct into a GGUF file whose chat template knows tools. Usage: make_model.py OUT"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

# The model's own template drops tools without a word, and it needs examples to call one.
TEMPLATE = """\
{%- if tools %}<|im_start|>system
Call one of these tools as <tool_call>{"name": ..., "arguments": {...}}</tool_call>
{% for tool in tools %}{{ tool | tojson }}
{% endfor %}<|im_end|>
{% for city in ['Rome', 'Oslo', 'Lima'] %}<|im_start|>user
Use the tool to get the weather in {{ city }}.<|im_end|>
<|im_start|>assistant
<tool_call>
{"name": "{{ tools[0].function.name }}", "arguments": {"city": "{{ city }}"}}
</tool_call><|im_end|>
{% endfor %}{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


def fetch(name):
    return Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name))


def tensors(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, about in json.loads(data[8:start]).items():
        if "shape" in about:
            first, last = about["data_offsets"]
            halves = np.frombuffer(data[start + first : start + last], "<u2")  # bfloat16 is the top of a float32.
            yield name, (halves.astype("<u4") << 16).view("<f4").reshape(about["shape"])


config, tokenizer = (json.loads(fetch(name).read_text()) for name in ("config.json", "tokenizer.json"))
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
special = {token["content"] for token in tokenizer["added_tokens"]}
vocabulary = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)

writer = gguf.GGUFWriter(sys.argv[1], "llama")
for key, value in {
    "block_count": config["num_hidden_layers"],
    "context_length": config["max_position_embeddings"],
    "embedding_length": config["hidden_size"],
    "feed_forward_length": config["intermediate_size"],
    "head_count": heads["q_proj"],
    "head_count_kv": heads["k_proj"],
    "rope_freq_base": config["rope_theta"],
    "layer_norm_rms_eps": config["rms_norm_eps"],
    "tokenizer_model": "gpt2",
    "tokenizer_pre": "smollm",
    "token_list": vocabulary,
    "token_types": [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in vocabulary],
    "token_merges": [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]],
    "bos_token_id": config["bos_token_id"],
    "eos_token_id": config["eos_token_id"],
    "add_bos_token": False,
    "chat_template": TEMPLATE,
}.items():
    getattr(writer, f"add_{key}")(value)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, weights in tensors(fetch("model.safetensors")):
    if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring rows, not the two halves of a head.
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(names.get_name(name, (".weight",)), gguf.quantize(weights, kind), raw_dtype=kind)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
