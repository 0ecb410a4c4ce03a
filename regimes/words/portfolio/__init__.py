"""Words about a portfolio. They quote the user's symbols, so none may be shown as Markdown."""
