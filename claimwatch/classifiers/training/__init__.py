"""Fine-tuning, distillation and export of models. Needs the `torch` extra."""
