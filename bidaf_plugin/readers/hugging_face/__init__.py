"""Hugging Face models, each with its own tokenizer: as a checkpoint in torch, or exported for ONNX Runtime."""
