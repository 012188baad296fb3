"""Speed, memory and endurance. Run each from the repository root, as `python -m benchmarks.NAME`."""
