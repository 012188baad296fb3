"""Who beats whom: fronts, ranks, witnesses, crowding and thinning."""
