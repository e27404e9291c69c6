"""Start a compact network from a pretrained BERT-shaped encoder."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from transformers import AutoModel, BertModel

from claimwatch.classifiers.engines import hub
from claimwatch.classifiers.engines.compact import Compact, Shape
from claimwatch.classifiers.training.fit import predict
from claimwatch.classifiers.windows import WINDOW_TOKENS, Windows
from claimwatch.errors import UserError

# Together these about halve the work. They were chosen by agreement with a teacher.
MERGING_LAYERS = (2, 5)
INNER_SHARE = 2 / 3
LIMIT = 2.0

_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "narrow_norm": "output.LayerNorm",
}


@torch.no_grad()
def from_encoder(name: str, sample: Windows, full_size: bool) -> Compact:
    """`sample` is text by which to tell the inner units that matter."""
    encoder = hub.model(AutoModel, name)
    config = encoder.config
    if not isinstance(encoder, BertModel) or config.hidden_act != "gelu":
        raise UserError(f"{name} is not BERT-shaped, as a compact model needs. Try --kind adapter.")
    network = Compact(
        Shape(
            config.vocab_size,
            config.hidden_size,
            config.num_attention_heads,
            config.intermediate_size,
            [n in MERGING_LAYERS and not full_size for n in range(config.num_hidden_layers)],
            LIMIT,
        )
    )
    embeddings = encoder.embeddings
    network.words.weight.copy_(embeddings.word_embeddings.weight)
    network.positions.copy_(
        embeddings.position_embeddings.weight[:WINDOW_TOKENS]
        + embeddings.token_type_embeddings.weight[0]
    )
    network.norm.load_state_dict(embeddings.LayerNorm.state_dict())
    for layer, source in zip(network.layers, encoder.encoder.layer, strict=True):
        for ours, theirs in _PARTS.items():
            layer.get_submodule(ours).load_state_dict(source.get_submodule(theirs).state_dict())
    return network if full_size else _narrowed(network.eval(), sample)


def _narrowed(network: Compact, sample: Windows) -> Compact:
    """Keep the inner units that move a layer's output most. The others' mean joins its bias."""
    narrows = {name: part for name, part in network.named_modules() if name.endswith(".narrow")}
    seen: dict[nn.Module, list[Tensor]] = {part: [] for part in narrows.values()}
    for part in seen:
        part.register_forward_pre_hook(lambda part, x: seen[part].append(x[0].flatten(end_dim=1)))
    predict(network, sample)
    width = round(network.shape.inner_width * INNER_SHARE)
    state = network.state_dict()
    for name, part in narrows.items():
        spread, mean = torch.std_mean(torch.cat(seen[part]).float(), dim=0)
        kept = (spread * part.weight.norm(dim=0)).topk(width).indices
        state[f"{name}.bias"] = part.bias + part.weight @ mean.index_fill(0, kept, 0)
        state[f"{name}.weight"] = part.weight[:, kept]
        for key in (name.replace("narrow", f"widen.{kind}") for kind in ("weight", "bias")):
            state[key] = state[key][kept]
    narrowed = Compact(replace(network.shape, inner_width=width))
    narrowed.load_state_dict(state)
    return narrowed
