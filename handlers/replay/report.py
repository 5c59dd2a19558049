"""The report of a replay: results.json, a learning curve, and a page that shows both."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from jinja2 import Template

from bot.domain.outcome import Outcome
from bot.domain.words import day
from handlers.charts import line_chart
from handlers.replay.results import Result, Score

WITH_MEMORY, WITHOUT_MEMORY = "With memory", "Without memory"
_POINTS = 12
_FEWEST_IN_A_POINT = 10

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Replay of {{ name }}</title>
<style>
body { font: 16px/1.45 system-ui, sans-serif; max-width: 54rem; margin: 2rem auto; padding: 0 1rem; color: #1d1c1d }
table { border-collapse: collapse; width: 100% } img { max-width: 100% } p.small { color: #616061; font-size: .9em }
th, td { text-align: left; vertical-align: top; padding: .35rem .6rem; border-bottom: 1px solid #ddd }
.figure { text-align: right; white-space: nowrap } .label { white-space: pre }
</style>
<h1>Replay of {{ name }}</h1>
<p>{{ period }}. No model was asked.</p>
<table>
<tr><th></th>{% for run in scores %}<th class="figure">{{ run }}</th>{% endfor %}</tr>
{% for label in (scores.values() | first).rows %}<tr><td class="label">{{ label }}</td>
{% for score in scores.values() %}<td class="figure">{{ score.rows[label] }}</td>{% endfor %}</tr>
{% endfor %}</table>
<p class="small">Without memory, the same checks run: a clean three-way match is approved, a certain duplicate is
rejected, and a person is asked about the rest.</p>
<img src="learning-curve.png" alt="The share of invoices decided alone, from the first to the last">
<h2>Decisions that the reviewer overturned</h2>
{% if overturned %}<table>
<tr><th>Invoice</th><th class="figure">Total</th><th>The bot</th><th>The reviewer</th></tr>
{% for result in overturned %}<tr><td>{{ result.vendor }}<br>{{ result.number }} ({{ result.id }})</td>
<td class="figure">{{ result.total }}</td><td>{{ result.decision.past | capitalize }}. {{ result.reason }}</td>
<td>{{ result.verdict.past | capitalize }}</td></tr>
{% endfor %}</table>{% else %}<p>None.</p>{% endif %}
<h2>Why people were asked</h2>
<table><tr><th>First finding</th><th class="figure">Invoices</th></tr>
{% for why, count in questions %}<tr><td>{{ why | capitalize }}</td><td class="figure">{{ count }}</td></tr>
{% endfor %}</table>
</html>
"""


async def write_report(folder: Path, name: str, runs: Mapping[str, Sequence[Result]]) -> Path:
    """Every run is of the same invoices. The first is the one that the page goes into. Returns the page."""
    results = next(iter(runs.values()))
    spans = _spans(len(results))
    curves = {run: [Score.of(decided[start:end]).percent for start, end in spans] for run, decided in runs.items()}
    scores = {run: Score.of(decided) for run, decided in runs.items()}
    title = "Decided alone and correctly, % of invoices, by invoices seen"
    curve = await line_chart(title, [f"{end:,}" for _, end in spans], curves)
    figures = {
        run.lower().replace(" ", "_"): {
            **scores[run].model_dump(),
            "curve": [{"invoices_seen": end, "percent": y} for (_, end), y in zip(spans, curves[run], strict=True)],
            "decisions": [result.model_dump(mode="json") for result in decided],
        }
        for run, decided in runs.items()
    }
    asked = [result for result in results if result.decision is Outcome.REVIEW]
    page = Template(_PAGE, autoescape=True).render(
        name=name,
        period=f"Invoices received from {day(results[0].received)} to {day(results[-1].received)}",
        scores=scores,
        overturned=[result for result in results if result.overturned],
        questions=Counter(result.findings[0].label if result.findings else "none" for result in asked).most_common(),
    )
    files = {
        "results.json": json.dumps({"history": name, **figures}, ensure_ascii=False, indent=1).encode(),
        "learning-curve.png": curve,
        "index.html": page.encode(),
    }
    for file, content in files.items():
        (folder / file).write_bytes(content)
    return folder / "index.html"


def _spans(count: int) -> list[tuple[int, int]]:
    """Runs of equally many invoices, so that a quiet month does not make the curve jump."""
    points = max(1, min(_POINTS, count // _FEWEST_IN_A_POINT))
    return list(pairwise(count * point // points for point in range(points + 1)))
