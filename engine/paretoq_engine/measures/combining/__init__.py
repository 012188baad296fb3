"""Policies that combine candidates: the best of each kind, and how it does on cases that its search did not see."""
