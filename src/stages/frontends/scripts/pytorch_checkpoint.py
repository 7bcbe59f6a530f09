"""Builds the model of a checkpoint with transformers or timm. No code but theirs is run."""

import inspect
import json
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import protocol
import torch

# Neither library may fetch anything that a config names.
os.environ["HF_HUB_OFFLINE"] = "1"

# In the order in which a model takes those that it has.
INPUT_NAMES = ("pixel_values", "decoder_input_ids", "attention_mask", "token_type_ids")


def link_files(weights: Path, folder: Path) -> None:
    """The libraries choose a file by its name, so they get to see only the one that was asked for."""
    usual = "model.safetensors" if weights.suffix.lower() == ".safetensors" else "pytorch_model.bin"
    files = {"config.json": weights.with_name("config.json")}
    if shard := re.fullmatch(r"(.*)-\d{5}-of-(\d{5})(\.\w+)", weights.name):
        stem, count, ending = shard.groups()
        names = [f"{stem}-{number:05}-of-{count}{ending}" for number in range(1, int(count) + 1)]
        index = weights.with_name(f"{stem}{ending}.index.json")
        if not set(json.loads(index.read_text())["weight_map"].values()) <= set(names):
            protocol.refuse(f"{index.name} names other files than its shards")
        files |= {name: weights.with_name(name) for name in names} | {f"{usual}.index.json": index}
    else:
        files[usual] = weights
    for name, file in files.items():
        (folder / name).symlink_to(file.absolute())


def timm_model(folder: Path, config: dict[str, Any]) -> Any:
    import timm

    if not timm.is_model(config["architecture"]):
        protocol.refuse(f"timm {timm.__version__} has no architecture {config['architecture']!r}")
    return timm.create_model(f"local-dir:{folder}", pretrained=True).eval()


def transformers_model(folder: Path, config: dict[str, Any], input_count: int) -> Any:
    import transformers

    name = (config.get("architectures") or ["AutoModel"])[0]
    maker: Any = getattr(transformers, name, None)
    is_model = isinstance(maker, type) and issubclass(maker, transformers.PreTrainedModel)
    if not (is_model or name == "AutoModel") or config.get("model_type") not in transformers.CONFIG_MAPPING:
        protocol.refuse(
            f"transformers {transformers.__version__} has no architecture {name!r}, and a repository's own "
            "code is never run; export the model to a .pt2 file yourself"
        )
    if "quantization_config" in config:
        protocol.refuse("its weights are quantized for another runtime; use the unquantized checkpoint")
    model, report = maker.from_pretrained(
        folder,
        dtype=torch.float32,
        attn_implementation="eager",
        trust_remote_code=False,
        output_loading_info=True,
    )
    # Those would be random, and another draw in each process.
    if missing := sorted(key for key in report["missing_keys"] if not key.endswith("masked_spec_embed")):
        protocol.refuse(f"the checkpoint lacks weights that {name} needs, such as {missing[0]}")

    known = inspect.signature(model.forward).parameters
    others = [other for other in INPUT_NAMES if other in known and other != model.main_input_name]
    names = [model.main_input_name, *others]
    if input_count > len(names):
        protocol.refuse(f"it takes at most these inputs: {', '.join(names)}")
    options = {"use_cache": False} if "use_cache" in known else {}
    return with_plain_signature(
        model.eval(), lambda inputs: model(**dict(zip(names, inputs)), **options, return_dict=True)
    )


def with_plain_signature(model: Any, call: Callable[[Any], Any]) -> Any:
    """Tensors in and tensors out. It takes over the model's parts, so that layers keep their names."""

    def forward(_: Any, *inputs: Any) -> Any:
        return tuple(value for value in call(inputs).values() if isinstance(value, torch.Tensor))

    plain = type("Model", (torch.nn.Module,), {"forward": forward})()
    for parts in ("_modules", "_parameters", "_buffers"):
        setattr(plain, parts, getattr(model, parts))
    return plain


def load_checkpoint(weights: Path, input_count: int) -> Any:
    with (
        tempfile.TemporaryDirectory() as folder,
        protocol.refusing("its weights are not whole, or do not fit its config.json"),
    ):
        link_files(weights, Path(folder))
        config = json.loads(Path(folder, "config.json").read_text())
        if "architecture" in config:
            return timm_model(Path(folder), config)
        return transformers_model(Path(folder), config, input_count)
