"""Quantities of an exact table. Each joins the table's exact cells to a solver's arrays; tools and frontiers share them."""
