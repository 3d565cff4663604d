"""Tokens, answer alignment and scoring: plain text in, plain values out."""
