"""Bytes or a frame in, named exact columns out, each row keeping its place in the caller's data.

`read_sheet` turns any data into named columns of text, and `select` turns some of those into numbers.
"""
