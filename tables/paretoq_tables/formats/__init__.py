"""A module for each format, listed in `registry`."""
