"""Quantities of an exact table. Each joins its exact cells to a solver's arrays; tools and frontiers share them."""
