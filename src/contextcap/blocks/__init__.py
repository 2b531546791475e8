"""One small model of a page, and its rendering as text and as Markdown."""
