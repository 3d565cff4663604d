"""BiDAF and the readers around it. Importing this package loads neither torch nor AllenNLP."""

__version__ = "0.1.0"
