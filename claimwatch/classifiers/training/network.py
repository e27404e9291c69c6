"""The trainable model: one encoder, mean pooling, and a linear head for each task."""

import torch
from torch import Tensor, nn
from transformers import AutoModel

from claimwatch.classifiers.taxonomy import HEADS
from claimwatch.errors import UserError


class Network(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        # Without attention dropout, torch can use its fused attention kernel on a CPU.
        self.encoder = AutoModel.from_pretrained(encoder, attention_probs_dropout_prob=0.0)
        config = self.encoder.config
        if config.model_type != "bert" or config.hidden_act != "gelu":
            raise UserError(f"{encoder} is not a BERT-shaped encoder, which the export needs.")
        self.encoder.pooler = None
        self.heads = nn.ModuleDict(
            {head: nn.Linear(config.hidden_size, len(classes)) for head, classes in HEADS.items()}
        )

    def forward(self, tokens: list[list[int]]) -> dict[str, Tensor]:
        """Return each head's logits for a batch of tokenised texts."""
        ids = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in tokens], batch_first=True)
        lengths = torch.tensor([len(row) for row in tokens])[:, None]
        mask = torch.arange(ids.shape[1]) < lengths
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        pooled = (states * mask[..., None]).sum(dim=1) / lengths
        return {head: layer(pooled) for head, layer in self.heads.items()}
