"""Sphinx's settings for the manual. `make docs` builds it as a site, in build/site."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))  # for scripts.command_line

project = "tosa-harness"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinxarg.ext"]
html_theme = "furo"
html_title = project
myst_heading_anchors = 4
default_role = "literal"  # docstrings quote names as Markdown does
autodoc_member_order = "bysource"
# Pygments has no lexer for MLIR, and its YAML lexer stumbles over jinja2.
suppress_warnings = ["misc.highlighting_failure"]
