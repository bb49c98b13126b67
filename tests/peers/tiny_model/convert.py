"""Writes GPT-2 as GGUF, which both model servers load. Usage: convert.py FOLDER OUTPUT"""

import json
import sys
from pathlib import Path

import gguf
import numpy
from safetensors.numpy import load_file


def add_settings(writer: gguf.GGUFWriter, config: dict[str, int]) -> None:
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_positions"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    ids: dict[str, int] = json.loads((folder / "vocab.json").read_bytes())
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(sorted(ids, key=ids.__getitem__))
    writer.add_token_merges((folder / "merges.txt").read_text("utf-8").splitlines()[1:])
    writer.add_add_bos_token(False)
    # The model knows nothing of turns, so a turn is a line. This is how its vocabulary spells a line feed.
    writer.add_eos_token_id(ids["Ċ"])


def add_weights(writer: gguf.GGUFWriter, folder: Path, layers: int) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GPT2, layers)
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for source, weights in load_file(folder / "model.safetensors").items():
        is_in_a_layer = source.startswith("h.")
        name = names.get_name(source if is_in_a_layer else f"transformer.{source}", (".weight", ".bias"))
        # An attention mask, which the servers make themselves, has no name in GGUF.
        if name is None:
            continue
        if weights.ndim == 1 or source == "wpe.weight":
            writer.add_tensor(name, weights)
        else:
            # The layers' matrices are published transposed.
            matrix = numpy.ascontiguousarray(weights.T if is_in_a_layer else weights)
            writer.add_tensor(name, gguf.quants.quantize(matrix, eight_bits), raw_dtype=eight_bits)


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "gpt2")
    add_settings(writer, config)
    add_vocabulary(writer, folder)
    add_weights(writer, folder, config["n_layer"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
