"""Why the classes differ, and why a model answers as it does."""
