"""What a stored frontier is: its settings, candidates, schedule, standing and export."""
