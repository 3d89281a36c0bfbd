"""Putting a table's rows in the order of their times."""
