"""The published work that the built-in claims come from."""

CITATION = (
    "the on-line supplements to P. Gibilisco, E. Riccomagno, M. P. Rogantin and H. P. Wynn (eds), "
    "*Algebraic and Geometric Methods in Statistics*, Cambridge University Press"
)

# Chapter: its subject, and the authors that the supplement names for it.
CHAPTERS: dict[int | str | None, tuple[str, str]] = {
    2: ("Figures of the Swiss Francs problem", ""),
    22: ("Maximum likelihood estimation in latent class models", "Yi Zhou"),
    23: ("The generalized shuttle algorithm", "Adrian Dobra and Stephen E. Fienberg"),
    24: ("Indicator function and sudoku designs", "Roberto Fontana and Maria Piera Rogantin"),
    25: ("Replicated measurements and algebraic statistics", "Roberto Notari and Eva Riccomagno"),
    26: ("Geometry of extended exponential models", "Daniele Imparato and Barbara Trivellato"),
}
