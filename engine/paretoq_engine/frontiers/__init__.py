"""What a stored frontier is, and how its next generation follows from its candidates."""
