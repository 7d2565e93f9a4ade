"""Tables with fixed margins: bounds on their cells, and counting and listing them."""

from models.bounds.counting import count_tables, list_tables
from models.bounds.margins import NoTable
from models.bounds.result import CellBounds
from models.bounds.sharp import cell_bounds, frechet_bounds
from models.bounds.shuttle import Shuttle, shuttle_bounds

__all__ = [
    "CellBounds",
    "NoTable",
    "Shuttle",
    "cell_bounds",
    "count_tables",
    "frechet_bounds",
    "list_tables",
    "shuttle_bounds",
]
