"""What to expect next."""
