"""Searches for the best way to combine candidates.

Each takes arrays of doubles, or of Python's integers and fractions, and is exact on the latter.
"""
