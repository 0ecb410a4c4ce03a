"""The parts of the Projection, Classifiers and Text pages."""
