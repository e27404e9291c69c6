"""The model in torch: one encoder, mean pooling, and a linear head for each task."""

import torch
from torch import Tensor, nn
from transformers import BertModel

from claimwatch.classifiers.taxonomy import HEADS


class Network(nn.Module):
    def __init__(self, encoder: BertModel) -> None:
        super().__init__()
        encoder.pooler = None
        self.encoder = encoder
        width = encoder.config.hidden_size
        self.heads = nn.ModuleDict(
            {head: nn.Linear(width, len(classes)) for head, classes in HEADS.items()}
        )

    def forward(self, tokens: list[list[int]]) -> dict[str, Tensor]:
        """Return each head's logits for a batch of tokenised texts."""
        pooled = self.pooled(tokens)
        return {head: layer(pooled) for head, layer in self.heads.items()}

    def pooled(self, tokens: list[list[int]]) -> Tensor:
        device, longest = self.encoder.device, max(map(len, tokens))
        ids = torch.tensor([row + [0] * (longest - len(row)) for row in tokens], device=device)
        lengths = torch.tensor([len(row) for row in tokens], device=device)[:, None]
        mask = torch.arange(longest, device=device) < lengths
        states: Tensor = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return (states * mask[..., None]).sum(dim=1) / lengths
