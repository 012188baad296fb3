"""The volume of a union of boxes: hypervolume, contributions and the best subsets."""
