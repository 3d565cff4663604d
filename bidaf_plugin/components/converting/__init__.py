"""From an archive of allennlp-models' `bidaf` to one of this plugin's, with the same answers."""
