"""From a grid of cells to one symbol's dated prices."""
