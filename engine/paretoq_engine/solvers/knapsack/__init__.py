"""0/1 knapsacks."""
