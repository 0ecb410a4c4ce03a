"""What a user holds: typed, pasted, or exported by a broker."""
