"""One module a format, each mapping a parsed record to posts, removals or coverage."""
