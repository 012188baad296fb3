"""The maths, with no Redis, HTTP, files or environment."""
