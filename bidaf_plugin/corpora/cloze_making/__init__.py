"""Makes cloze questions from unlabelled text."""
