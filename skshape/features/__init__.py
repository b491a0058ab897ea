"""The transformers: they validate, and call down."""
