"""From a table to rows that a model can learn from, in folds."""
