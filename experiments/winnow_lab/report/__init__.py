"""The report: one web page, with its figures as PDF and its tables as LaTeX. Only this package needs NumPy."""
