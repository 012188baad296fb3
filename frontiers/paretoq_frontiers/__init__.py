"""Stored frontiers, in SQL. `schema` describes the tables, and each module beside it has the queries of one part.

A query takes a connection from `Database.reading` or `Database.writing`, so its caller decides what is one transaction.
"""
