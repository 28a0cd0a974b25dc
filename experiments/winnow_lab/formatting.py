"""How numbers are written in every table."""


def number(value: float) -> str:
    """Three significant digits, or the whole part if that is longer. Whole numbers stay whole."""
    size = abs(value)
    decimals = 0 if size >= 100 or value == round(value) else 1 if size >= 10 else 2 if size >= 1 else 3
    return f"{value:,.{decimals}f}"
