"""The latest reading of many symbols, and what has changed."""
