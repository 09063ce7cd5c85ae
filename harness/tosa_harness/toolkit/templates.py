"""jinja2, for a backend that renders templates.

`compile_text` and `compile_expression` take jinja2 that a user wrote, and return a `Template` that
runs in a sandbox, within the limits that manifests have. `line_of` gives the template's line at
which an error arose. `FlatGlobalsEnvironment` is a quicker `jinja2.Environment`, with no sandbox,
for a backend's own templates.
"""

from tosa_harness.cases.sandbox import (
    FlatGlobalsEnvironment,
    Template,
    compile_expression,
    compile_text,
    line_of,
)

__all__ = ["FlatGlobalsEnvironment", "Template", "compile_expression", "compile_text", "line_of"]
