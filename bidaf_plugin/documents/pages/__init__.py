"""From words at their places on pages to paragraphs and tables."""
