"""Pretrained encoders: fetched by name or folder, cut down or frozen, and kept inside model folders.

A stored encoder is its configuration and tokenizer as JSON. Its weights are stored with those of the network
that holds it. Restoring one reads only those checked files: no network, no pickle, no code from the folder.
"""

import json
from dataclasses import dataclass
from typing import Any

import safetensors.torch
import torch
import transformers
from tokenizers import Tokenizer
from torch import nn

from unbraid.core.errors import ModelError
from unbraid.models.folder import ModelFolder

WEIGHTS = "weights.safetensors"
_SPECIAL_TOKENS = ("pad_token", "unk_token", "cls_token", "sep_token", "bos_token", "eos_token", "mask_token")


@dataclass(frozen=True)
class Pretrained:
    network: Any
    """A `transformers` model, in float32."""
    tokenizer: Any
    """Its fast `transformers` tokenizer."""


def load_pretrained(
    name: str,
    *,
    layers: int = 0,
    auto_class: str = "AutoModel",
    attention: str | None = None,
    untrained: bool = False,
) -> Pretrained:
    """Fetch a model from the hub's cache, the hub or a folder, keeping its lowest `layers` (0 for all).

    `auto_class` names the `transformers` class that adds a head. Pass `attention="eager"` to read attention
    weights. An `untrained` model has the configuration and the tokenizer, and random weights.
    """
    transformers.logging.set_verbosity_error()  # It would list every unused pretraining head.
    transformers.logging.disable_progress_bar()
    try:
        return _fetch(name, layers, auto_class, attention, untrained, offline=True)
    except (OSError, ValueError):
        pass
    try:
        return _fetch(name, layers, auto_class, attention, untrained, offline=False)
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise ModelError(
            f"The encoder '{name}' cannot be loaded ({reason}). Name a Hugging Face model with safetensors "
            "weights, such as google-bert/bert-base-uncased, or a folder that holds one."
        ) from None


def _fetch(
    name: str, layers: int, auto_class: str, attention: str | None, untrained: bool, offline: bool
) -> Pretrained:
    source = {"local_files_only": offline, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(name, **source)
    if not 0 <= layers <= config.num_hidden_layers:
        raise ModelError(f"'{name}' has {config.num_hidden_layers} layers, so {layers} cannot be kept.")
    config.num_hidden_layers = layers or config.num_hidden_layers
    builder, options = (
        getattr(transformers, auto_class),
        {"dtype": "float32", "attn_implementation": attention},
    )
    if untrained:
        network = builder.from_config(config, trust_remote_code=False, **options).eval()
    else:
        network = builder.from_pretrained(name, config=config, use_safetensors=True, **options, **source)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("it has no tokenizer files")
    return Pretrained(network, tokenizer)


def encoder_layers(network: Any) -> nn.ModuleList:
    """The stack of transformer layers; of an encoder-decoder, the encoder's."""
    for module in network.modules():
        if isinstance(module, nn.ModuleList) and len(module) == network.config.num_hidden_layers:
            return module
    raise ModelError(f"The layers of a {type(network).__name__} cannot be told apart. Use another encoder.")


def freeze_lower_layers(network: Any, count: int) -> None:
    """Stop training the embeddings and the lowest `count` layers; with 0, the embeddings alone."""
    layers = encoder_layers(network)
    if not 0 <= count <= len(layers):
        raise ModelError(f"The encoder has {len(layers)} layers, so {count} cannot be frozen.")
    network.get_input_embeddings().requires_grad_(False)
    for name, weight in network.named_parameters():
        if "embed" in name:
            weight.requires_grad_(False)
    layers[:count].requires_grad_(False)


def has_bfloat16(device: torch.device) -> bool:
    """Emulated bfloat16 is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def encoder_files(encoder: Pretrained, prefix: str = "encoder") -> dict[str, bytes]:
    """The configuration and tokenizer, as entries for `write_model`."""
    backend = Tokenizer.from_str(encoder.tokenizer.backend_tokenizer.to_str())
    backend.no_padding()
    backend.no_truncation()
    description = {
        "config": _plain_settings(encoder.network.config.to_dict()),
        "special_tokens": {
            name: str(token) for name in _SPECIAL_TOKENS if (token := getattr(encoder.tokenizer, name))
        },
        "input_names": list(encoder.tokenizer.model_input_names),
    }
    return {
        f"{prefix}.json": (json.dumps(description, indent=2) + "\n").encode(),
        f"{prefix}.tokenizer.json": backend.to_str().encode(),
    }


def restore_encoder(
    folder: ModelFolder,
    prefix: str = "encoder",
    *,
    auto_class: str = "AutoModel",
    attention: str | None = None,
) -> Pretrained:
    """The stored encoder with untrained weights, for `load_weights` to fill."""
    description = json.loads(folder.read(f"{prefix}.json"))
    try:
        config = transformers.AutoConfig.for_model(**_plain_settings(description["config"]))
    except ValueError:
        raise ModelError(
            f"{folder.path}: this version of transformers cannot build its encoder. Upgrade transformers."
        ) from None
    network = getattr(transformers, auto_class).from_config(
        config, attn_implementation=attention, trust_remote_code=False
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(folder.read(f"{prefix}.tokenizer.json").decode()),
        model_input_names=description["input_names"],
        **description["special_tokens"],
    )
    return Pretrained(network.eval(), tokenizer)


def _plain_settings(config: dict[str, Any]) -> dict[str, Any]:
    """Without the entries that name a local path, or code for `transformers` to fetch."""
    return {
        key: value
        for key, value in config.items()
        if not key.startswith("_") and not key.endswith("_implementation") and key != "auto_map"
    }


def weight_files(network: nn.Module, name: str = WEIGHTS) -> dict[str, bytes]:
    """All of a network's weights, its encoders' included, as an entry for `write_model`."""
    # Cloning unties shared weights, which safetensors refuses to store.
    tensors = {key: value.detach().cpu().contiguous().clone() for key, value in network.state_dict().items()}
    return {name: safetensors.torch.save(tensors)}


def load_weights(network: nn.Module, folder: ModelFolder, name: str = WEIGHTS) -> None:
    try:
        network.load_state_dict(safetensors.torch.load(folder.read(name)))
    except (RuntimeError, safetensors.SafetensorError) as error:
        reason = " ".join(str(error).split())[:200]
        raise ModelError(
            f"{folder.path / name} does not fit the network that the manifest describes ({reason}). "
            "Copy the model folder again, or train it anew."
        ) from None
