"""Contingency tables with named variables and levels, from arrays, pandas and CSV files."""

from models.tables.table import Table, as_table

__all__ = ["Table", "as_table"]
