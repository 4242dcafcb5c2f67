"""The report's page: its assets, the charting library and the data, in one file."""

from __future__ import annotations

import html
import json
from importlib import resources
from string import Template
from typing import Any

SCRIPTS = ("format.js", "cuts.js", "chart.js", "score_charts.js", "curves.js", "text.js", "main.js")


def _asset(name: str) -> str:
    return (
        resources.files("fastroc.views.report").joinpath("assets", name).read_text(encoding="utf-8")
    )


def page_of(title: str, content: dict[str, Any]) -> str:
    from plotly.offline import get_plotlyjs

    data = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return Template(_asset("report.html")).substitute(
        title=html.escape(title),
        style=_asset("report.css"),
        data=data.replace("<", "\\u003c"),  # so that no name can end the script element
        library=get_plotlyjs(),
        script="\n".join(map(_asset, SCRIPTS)),
    )
