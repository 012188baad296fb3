"""The parts of `check`: which candidates are set against which, how one pair compares, and the result."""
