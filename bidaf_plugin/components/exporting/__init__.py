"""From an archive to an exported model."""
