"""Results as people read them: on the terminal, in Markdown and as an HTML page.

Everything here starts from `Result`s, fresh from the engine or read from files (`reading.py`), and
decides by their fields, never by their messages. `merge.py` joins the files of a sharded run,
`causes.py` groups failures, and `outputs.py` keeps reports from replacing other files. Start
reading at `merge.py`, or at the module named after the format that you want to change. This package
may import `engine` and the layers below it, which docs/design/architecture.md lists.
"""
