"""Accuracy and exponents along the tasks, as an SVG that stands alone or inside the report."""

import numpy as np
from edge_export.research.plasticity.results import TEST, TRAIN, Networks, Outcome
from edge_export.research.plasticity.settings import TREATMENTS

from edge.evaluation.charts import COLOURS, plot

PANEL = (320, 260)
POINTS = 20
"""Along an accuracy curve, each the mean of its stretch of tasks: single tasks differ widely."""
LOWEST_EXPONENT = -1.0
"""A dead network's is minus infinity, and would flatten every other curve."""
_INKS = dict(zip(TREATMENTS, np.roll(COLOURS, 1), strict=True))
_STYLE = (
    "<style>text{fill:#5b6675;font:12px system-ui,sans-serif}.grid{stroke:#e1e6ec}"
    ".title{fill:#1b2430;font-weight:600}polyline{fill:none;stroke-width:1.75}</style>"
)


def figure(networks: Networks) -> str:
    """Draw a row of three panels for each network, with a colour for each treatment."""
    parts = []
    for place, treatment in enumerate(next(iter(networks.values()))):
        x = 20 + place * PANEL[0] // 2
        parts.append(f'<path d="M{x} 16h18" stroke="{_INKS[treatment]}" stroke-width="4"/>')
        parts.append(f'<text x="{x + 24}" y="20">{TREATMENTS[treatment]}</text>')
    pitch = PANEL[1] + 24
    for row, (network, treatments) in enumerate(networks.items()):
        for column, (title, drawn) in enumerate(_panels(treatments).items()):
            parts.append(
                f'<g transform="translate({column * PANEL[0]} {56 + row * pitch})">'
                f'<text class="title" x="52" y="-2">{network.title()}: {title}</text>{drawn}</g>'
            )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" role="img" '
        'aria-label="Accuracy and exponents along the tasks" '
        f'viewBox="0 0 {3 * PANEL[0]} {36 + len(networks) * pitch}">{_STYLE}'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _panels(treatments: dict[str, list[Outcome]]) -> dict[str, str]:
    settings = next(iter(treatments.values()))[0].run.settings
    stretches = np.array_split(np.arange(settings.tasks), min(POINTS, settings.tasks))

    def draw(tasks: np.ndarray, curves: list[list[np.ndarray]], grid: float) -> str:
        values = np.array(curves)
        low = np.floor(np.nanmin(values, initial=0.5) / grid)
        high = np.ceil(np.nanmax(values, initial=0.5 + grid / 2) / grid)
        return plot(
            tasks + 1,
            [(band, _INKS[name]) for name, band in zip(treatments, values, strict=True)],
            levels={level: f"{level:.1f}" for level in np.arange(low, high + 1) * grid},
            marks=[settings.tasks * quarter // 4 for quarter in range(5)],
            axis="Task",
            size=PANEL,
        )

    def accuracy(column: int) -> str:
        curves = [
            [
                np.array([outcome.rows[tasks, column].mean() for tasks in stretches])
                for outcome in seeds
            ]
            for seeds in treatments.values()
        ]
        return draw(np.array([tasks.mean() for tasks in stretches]), curves, 0.1)

    exponents = [
        [outcome.exponents().clip(LOWEST_EXPONENT) for outcome in seeds]
        for seeds in treatments.values()
    ]
    return {
        "test accuracy": accuracy(TEST),
        "training accuracy": accuracy(TRAIN),
        f"exponent, cut off at {LOWEST_EXPONENT:g}": draw(settings.probed, exponents, 0.5),
    }
