"""The parts of `race` and `plan`: naming what is raced, calling the evaluations, the log, and the result."""
