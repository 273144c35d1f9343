"""Tables of text, for a terminal or a page."""

from html import escape

Table = list[list[str]]
"""The first row is the heading."""


def aligned(table: Table) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["   ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in table]


def as_table(table: Table) -> str:
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(["th"] + ["td"] * len(table), table, strict=False)
    )
    return f'<div class="table"><table><tr>{"</tr><tr>".join(rows)}</tr></table></div>'
