"""The report's page: its markup, styles, scripts and data, in one file."""

from __future__ import annotations

import html
import json
from importlib import resources
from string import Template
from typing import Any

STYLES = ("page", "controls", "charts", "tables", "print")
# They share one scope. While it loads, each uses only those before it.
SCRIPTS = (
    *("sharing", "data/packing", "data/contest", "data/views", "data/cuts", "data/targets"),
    *("text/dom", "text/numbers", "text/names", "text/answer", "text/slice_answer"),
    *("text/readings", "text/outcome", "text/target"),
    *("charts/chart", "charts/score_charts", "charts/curves", "charts/trend"),
    *("tables/table", "tables/ranking", "tables/slices", "tables/classes", "tables/search"),
    *("state", "render", "address", "gestures", "controls", "main"),
)


def _asset(name: str) -> str:
    folder = resources.files("fastroc.views.report") / "assets"
    return folder.joinpath(*name.split("/")).read_text(encoding="utf-8")


def page_of(title: str, content: dict[str, Any]) -> str:
    data = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return Template(_asset("report.html")).substitute(
        title=html.escape(title),
        style="\n".join(_asset(f"styles/{name}.css") for name in STYLES),
        data=data.replace("<", "\\u003c"),  # so that no name can end the script element
        script="\n".join(_asset(f"{name}.js") for name in SCRIPTS),
    )
