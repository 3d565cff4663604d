"""The papers' layers, one idea a file.

Shapes use B for the batch, T for passage tokens, J for question tokens and d for an LSTM's width.
A mask is true at real tokens, and padding comes last in a row.
"""
