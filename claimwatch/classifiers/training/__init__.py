"""Fine-tuning and export of the default model. Needs the `torch` extra."""
