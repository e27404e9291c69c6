"""Who posts the most, and who posts alike. These give evidence, and never a verdict."""
