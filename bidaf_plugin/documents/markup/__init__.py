"""The one reader for every format that can become HTML."""
