"""Exact numbers, and columns and tables of them."""
