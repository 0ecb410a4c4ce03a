"""The brief: one HTML file that needs no network."""
