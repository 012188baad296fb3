"""Which rows of a sheet count, what they are called, and how they group."""
