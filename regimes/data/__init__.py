"""From a file or a ticker to a price history or a table."""
