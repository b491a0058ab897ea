"""Timing and table output that all benchmarks share."""

from time import perf_counter


def best_time(call, seconds=0.5):
    """Return the least wall time of ``call()``, repeated for about ``seconds``, and its result.

    A call that outlasts ``seconds`` runs once, so compile beforehand on a small input.
    """
    best, deadline = float("inf"), perf_counter() + seconds
    while True:
        start = perf_counter()
        result = call()
        stop = perf_counter()
        best = min(best, stop - start)
        if stop >= deadline:
            return best, result


def rst_table(header, rows):
    """Return a reStructuredText simple table."""
    cells = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    rule = ["=" * width for width in widths]
    lines = [rule, cells[0], rule, *cells[1:], rule]
    return "".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines)
