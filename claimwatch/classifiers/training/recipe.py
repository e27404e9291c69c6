"""What `train` is asked for. It is saved with the model."""

from dataclasses import dataclass

from claimwatch.classifiers.catalogue import Kind


@dataclass(frozen=True)
class Recipe:
    kind: Kind
    encoder: str  # on Hugging Face or in a folder; or a claimwatch model of this kind to go on from
    epochs: float
    seed: int = 0
    teacher: str | None = None  # a model whose answers are learnt, in place of the labels
    variants: float = 1.0  # scales the number of altered texts that the teacher answers for
    full_size: bool = False  # a compact model keeps all of its encoder's work

    @property
    def rate_and_rows(self) -> tuple[float, int]:
        """The peak learning rate, and the rows in a batch."""
        match self.kind, bool(self.teacher):
            case "paper", _:
                return 1e-5, 6  # as published
            case "adapter", taught:
                return 4e-4, 256 if taught else 96
            case _, taught:
                return (5e-4, 512) if taught else (2e-4, 48)
