"""Tables as a stored frontier takes them: as candidates, read as its other files were, and in its units."""
