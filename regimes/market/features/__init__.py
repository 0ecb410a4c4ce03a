"""What a model sees of each bar. A row's features use that row and earlier ones only."""
