"""The statistics of a race: candidates take the cases of a pool in one random order, and stop at different places.

Lower is better throughout. A matrix has a row for the candidate that a claim is about, and a column for its rival.
"""
