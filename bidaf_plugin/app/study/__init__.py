"""`bidaf study`: the comparisons of the BiDAF paper, rerun."""
