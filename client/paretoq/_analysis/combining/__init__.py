"""The parts of `combine`: the tool's input, a policy's file, and how a result reads."""
