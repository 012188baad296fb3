"""The recomputation of stored frontiers."""
