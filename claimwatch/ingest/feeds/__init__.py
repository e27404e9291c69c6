"""Live feeds: one module a network, and the loop that follows any of them."""
