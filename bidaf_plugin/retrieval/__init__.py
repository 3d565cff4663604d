"""Sources of passages, and their ranking: a text that the caller gives, or an index of files."""
