"""A price history itself: its spacing, halts, jumps and notices."""
