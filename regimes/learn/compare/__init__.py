"""Models, fitted and scored side by side."""
