"""From a publisher's safetensors to the GGUF file that llama.cpp reads, a few rows at a time."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Kind
from numpy.typing import NDArray

from companion_tui.base.files import explained, rename
from companion_tui.base.progress import Progress, no_progress
from companion_tui.providers.local.named import NamedModel

_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class _Tensor:
    name: str
    halves: NDArray[np.uint16]  # bfloat16, mapped from the file
    kind: Kind
    heads: int  # of a query or key matrix, whose rows llama.cpp wants interleaved

    def converted(self) -> NDArray[Any]:
        rows = self.halves
        if self.kind == Kind.F32:
            return _widen(rows)
        if self.heads:
            rows = rows.reshape(self.heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
        pieces = (rows[at : at + _ROWS_AT_ONCE] for at in range(0, len(rows), _ROWS_AT_ONCE))
        return np.concatenate([gguf.quants.quantize(_widen(piece), self.kind) for piece in pieces])


def _widen(halves: NDArray[np.uint16]) -> NDArray[np.float32]:
    return (halves.astype(np.uint32) << 16).view(np.float32)


def _weights(path: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
    header.pop("__metadata__", None)
    for name, entry in header.items():
        assert entry["dtype"] == "BF16", "every named model is published in bfloat16"
        offset = start + entry["data_offsets"][0]
        yield name, np.asarray(np.memmap(path, "<u2", "r", offset, tuple(entry["shape"])))


def _tensors(model: NamedModel, config: dict[str, Any], shards: list[Path]) -> Iterator[_Tensor]:
    architecture = _ARCHITECTURES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for shard in shards:
        for published, halves in _weights(shard):
            name = names.get_name(published, try_suffixes=(".weight",))
            assert name, f"llama.cpp has no name for {published}"
            kind = Kind.Q8_0 if name == "token_embd.weight" else Kind[model.quantization]
            part = published.split(".")[-2]
            yield _Tensor(name, halves, kind if halves.ndim > 1 else Kind.F32, heads.get(part, 0))


def _describe(writer: gguf.GGUFWriter, model: NamedModel, config: dict[str, Any]) -> None:
    writer.add_name(model.title)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{model.quantization}"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(model.chat_template)


def _add_vocabulary(writer: gguf.GGUFWriter, model: NamedModel, tokenizer: dict[str, Any]) -> None:
    kinds = gguf.TokenType
    tokens = {number: (text, kinds.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = kinds.CONTROL if added["special"] else kinds.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(model.pre_tokenizer)
    writer.add_token_list([tokens[number][0] for number in range(len(tokens))])
    writer.add_token_types([tokens[number][1] for number in range(len(tokens))])
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])


def convert(
    model: NamedModel, files: dict[str, Path], target: Path, progress: Progress = no_progress
) -> None:
    """`files` are the publisher's, by name. `target` appears only once it is whole."""
    config = json.loads(files["config.json"].read_bytes())
    shards = [path for name, path in files.items() if name.endswith(".safetensors")]
    tensors = list(_tensors(model, config, shards))
    draft = target.with_suffix(".part")
    writer = gguf.GGUFWriter(draft, config["model_type"])
    _describe(writer, model, config)
    _add_vocabulary(writer, model, json.loads(files["tokenizer.json"].read_bytes()))
    for tensor in tensors:
        per_block, block_bytes = gguf.GGML_QUANT_SIZES[tensor.kind]
        size = tensor.halves.size // per_block * block_bytes
        shape = tensor.halves.shape
        writer.add_tensor_info(tensor.name, shape, np.dtype(np.float32), size, tensor.kind)
    with explained("save", target):
        try:
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            total = len(tensors)
            while tensors:  # letting go of each tensor unmaps its part of the file
                progress(f"Converting {model.title}", total - len(tensors), total)
                writer.write_tensor_data(tensors.pop(0).converted())
            writer.close()
            rename(draft, target)
        finally:
            writer.close()
            draft.unlink(missing_ok=True)
