"""The HTML report: one file that holds its results, styles and script, and loads nothing.

`run --report` and `report --report` both write it. This module fills the template in `page/` with
the data from `page_data.py`, and the scripts there draw the page in the browser.
docs/reference/report.md describes it for users.
"""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from string import Template

from tosa_harness.engine.result import Result
from tosa_harness.report.compare import Comparison
from tosa_harness.report.outputs import write_output
from tosa_harness.report.page_data import page_data

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = (
    *("elements.js", "results.js", "address.js", "filters.js", "causes.js", "grid.js"),
    *("failure.js", "selection.js", "keys.js", "conformance.js", "report.js"),
)
"""They are joined in this order into one script. The last one starts the page."""


def write_report(
    results: Sequence[Result],
    path: Path,
    notes: Sequence[str] = (),
    comparison: Comparison | None = None,
    shows_conformance: bool = False,
) -> None:
    """Write the report. `notes` say why the run fails as a whole, and are shown at the top.

    With `shows_conformance`, it opens on that statement, also for targets that state no claims.
    """
    script = "\n".join((_PAGE / name).read_text("utf-8") for name in _SCRIPTS)
    data = page_data(results, notes, comparison, shows_conformance)
    page = Template((_PAGE / "report.html").read_text("utf-8")).substitute(
        style=(_PAGE / "report.css").read_text("utf-8"),
        script=script,
        # The page's content security policy lets only the script with this hash run.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        overview=data.overview,
        details=data.details,
    )
    write_output(path, page)
