"""Rendering jinja2 templates that users wrote, within the limits that manifests have."""

from tosa_harness.cases.sandbox import Sandbox, restart

__all__ = ["Sandbox", "restart"]
