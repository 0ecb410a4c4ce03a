"""A fit that is kept, and applied to later prices without refitting."""
