"""The ways to turn windows into logits. All but `int8` need the torch extra."""
