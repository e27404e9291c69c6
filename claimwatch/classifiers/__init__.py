"""From text to labels. Imports neither the store nor the web stack."""
