"""A matcher for the language of LLVM's FileCheck, with the verdicts of LLVM 22's default options.

Manifests use FileCheck lines to say what a backend's generated code must look like. LLVM's own
program is not on most users' machines, and its Python clones give other verdicts, so the language
is implemented here. `scripts/compare_filecheck.py` compares this package with LLVM's program.

Start with `directives.py`, which reads the lines, and `matcher.py`, which applies them to a text.
`patterns.py` and `numeric.py` read what follows a directive's colon. `regex_syntax.py` and
`regex_search.py` are the POSIX regular expressions beneath them. The package imports nothing else
of ours; `judge/checks.py` connects it to test cases.
"""
