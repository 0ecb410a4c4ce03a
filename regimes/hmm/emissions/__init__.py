"""What a row looks like in each state."""
