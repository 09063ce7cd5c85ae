"""A small, statically typed subset of Python, which is parsed, never run, and lowered to SPIR-V."""
