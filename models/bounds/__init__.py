"""Tables with fixed margins: bounds on their cells, and counting and listing them."""

from models.bounds.counting import count_tables, list_tables

__all__ = ["count_tables", "list_tables"]
