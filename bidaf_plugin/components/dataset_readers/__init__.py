"""Examples -> AllenNLP instances, one reader a task."""
