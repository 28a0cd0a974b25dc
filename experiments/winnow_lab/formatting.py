"""How numbers and names are written in every table."""
import re
from collections.abc import Iterable


def number(value: float) -> str:
    """Three significant digits, or the whole part if that is longer. Whole numbers stay whole."""
    size = abs(value)
    decimals = 0 if size >= 100 or value == round(value) else 1 if size >= 10 else 2 if size >= 1 else 3
    return f"{value:,.{decimals}f}"


def ratio_number(value: float) -> str:
    """Two decimals near 1, and two significant digits far from it."""
    return f"{value:.2f}" if 0.0995 <= value < 9.995 else f"{value:,.0f}" if value > 1 else f"{value:#.2g}"


def in_words(items: Iterable[str], conjunction: str = "and") -> str:
    """Such as "a, b and c"."""
    *others, last = [*items] or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def slug(name: str) -> str:
    """A name that is safe as a file's name, and as a key in LaTeX."""
    return re.sub(r"[^\w.+-]+|\.\.+", "-", name)
