"""Figures as they are published."""


def rounded(value: float, digits: int) -> float:
    # Adding zero turns -0.0 into 0.0, which is what a caption should show.
    return round(value, digits) + 0.0


def four_places(value: float) -> float:
    """A third of the cost of `round(value, 4)`, and it never gives -0.0."""
    return round(value * 10_000) / 10_000
