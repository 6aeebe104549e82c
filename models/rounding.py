"""Figures as they are published."""


def rounded(value: float, digits: int) -> float:
    # Adding zero turns -0.0 into 0.0, which is what a caption should show.
    return round(value, digits) + 0.0
