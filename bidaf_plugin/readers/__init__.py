"""Readers and rerankers: this plugin's models, and Hugging Face's. Text goes in; spans or scores come out."""
