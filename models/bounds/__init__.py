"""Tables with fixed margins: bounds on their cells, and counting and listing them."""

__all__: list[str] = []
