"""The models and their heads."""
