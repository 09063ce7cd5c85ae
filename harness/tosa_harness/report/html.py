"""The HTML report: one file that holds its results, styles and script, and loads nothing.

This module embeds the results as JSON in the template in `page/`, whose scripts draw the page.
"""

import base64
import hashlib
import json
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from string import Template
from typing import Any

from tosa_harness.engine.result import GREEN, RED, Result
from tosa_harness.report.outputs import write_output

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("elements.js", "failure.js", "report.js")
_COLUMNS = (
    *("target", "device", "test", "case", "ops", "dtypes", "status", "stage", "against"),
    *("message", "reason", "file", "line", "culprit", "rerun", "left_out", "observed"),
)


def write_report(results: Sequence[Result], path: Path, notes: Sequence[str] = ()) -> None:
    """Write the report. `notes` are warnings about the run as a whole, shown at the top."""
    script = "\n".join((_PAGE / name).read_text("utf-8") for name in _SCRIPTS)
    overview, details = _packed(results)
    page = Template((_PAGE / "report.html").read_text("utf-8")).substitute(
        style=(_PAGE / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        overview=_embedded(overview | {"red": RED, "green": GREEN, "notes": list(notes)}),
        details=_embedded(details),
    )
    write_output(path, page)


def _packed(results: Sequence[Result]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the overview of all results, and the details of the failures.

    The overview has a column for each field, which stores each distinct value once and picks one
    for each result. The details are kept apart, so that the page parses them only when needed.
    """
    columns = {}
    for name in _COLUMNS:
        cells = list(map(attrgetter(name), results))
        if name in ("ops", "dtypes"):
            cells = list(map(tuple, cells))
        values = {value: index for index, value in enumerate(dict.fromkeys(cells))}
        picks = list(map(values.__getitem__, cells))
        columns[name] = {"values": list(values), "picks": picks}
    texts: dict[str, int] = {}
    details = {}
    for index, result in enumerate(results):
        if result.detail:
            code = result.detail.get("code", {}).items()
            stages = {stage: texts.setdefault(text, len(texts)) for stage, text in code}
            details[index] = result.detail | {"code": stages}
    return {"count": len(results), "columns": columns}, {"of": details, "texts": list(texts)}


def _embedded(value: Any) -> str:
    """Write JSON with every `<` escaped, so that no text can end the script element round it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
