"""AllenNLP's trainer and its parts."""
