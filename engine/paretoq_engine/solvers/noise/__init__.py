"""What sampled results do and do not show. Lower is better throughout."""
