"""Charts as PNG bytes, sized to be read on a phone. Drawing happens off the event loop."""

import asyncio
import io
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from bot.domain.brief import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = ("#1264a3", "#e08a00", "#2e8b57", "#b3261e", "#6b5b95")
MOST_LABELS = 12
# Matplotlib shares its font objects between figures.
_drawing = threading.Lock()


async def warm() -> None:
    """Load matplotlib and its fonts, so that the first chart that someone waits for is as quick as the rest."""
    if "matplotlib.figure" not in sys.modules:
        await bar_chart("", ["0"], [0])


async def bar_chart(title: str, labels: Sequence[str], values: Sequence[float]) -> bytes:
    def draw(axes: "Axes") -> None:
        axes.bar(range(len(values)), values, color=COLOURS[0], width=0.7)

    return await asyncio.to_thread(_png, title, labels, draw)


async def spend_chart(chart: Chart) -> bytes:
    labels = [f"{month:%b\n%Y}" if month.month == 1 or not n else f"{month:%b}" for n, month in enumerate(chart.months)]
    return await bar_chart(chart.title, labels, [float(amount) for amount in chart.amounts])


async def line_chart(title: str, labels: Sequence[str], series: Mapping[str, Sequence[float]]) -> bytes:
    """One line for each named series, with a value for every label."""

    def draw(axes: "Axes") -> None:
        for index, (name, values) in enumerate(series.items()):
            axes.plot(values, label=name, color=COLOURS[index % len(COLOURS)], marker="o", linewidth=2, clip_on=False)
        axes.set_ylim(bottom=min(0, axes.dataLim.ymin))
        axes.legend(frameon=False, ncols=len(series), loc="upper center", bbox_to_anchor=(0.5, -0.18))

    return await asyncio.to_thread(_png, title, labels, draw)


def _png(title: str, labels: Sequence[str], draw: Callable[["Axes"], None]) -> bytes:
    # Imported here because it takes a third of a second, and most commands draw nothing.
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with _drawing:
        figure = Figure(figsize=(7, 3), dpi=120, layout="constrained")
        axes = figure.subplots()
        draw(axes)
        # Two dollar signs in a title would otherwise be read as mathematics.
        axes.set_title(title, loc="left", fontweight="bold", parse_math=False)
        step = max(1, -(-len(labels) // MOST_LABELS))
        axes.set_xticks(range(0, len(labels), step), labels[::step], parse_math=False)
        axes.yaxis.set_major_locator(MaxNLocator(nbins=4, integer=True))
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(length=0)
        axes.grid(axis="y", color="#e3e3e3")
        axes.set_axisbelow(True)
        png = io.BytesIO()
        figure.savefig(png, format="png")
    return png.getvalue()
