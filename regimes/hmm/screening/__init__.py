"""Finding the values and columns on which maximum likelihood breaks down."""
