"""The functions that take data and return a typed result.

A question takes one way: data, `problems.load`, a tool's input, `running.Runner`, and a result in the caller's terms.
"""
