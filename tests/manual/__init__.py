"""Every command and example in the manual runs as it is written, each page in a folder of its own.

| On a page | What happens to it |
|---|---|
| A command in a `console` or `sh` block | It runs, and must print the lines shown below it |
| A `rerun:` line | It runs, and must fail |
| A whole command within a sentence | It runs |
| One with capitals for the reader's words, or a part of one | The program's parser must know it |
| A block whose first line is a comment with a file's name | It is saved. A manifest is run |
| Other `python` blocks | They run as one script |
| A block of `text` | It is output, and must hold no command |
| Any other block | It needs a check in `fragments.py` |

In shown output, `...` stands for any text. A command must succeed, unless its output shows a
failure. `not_run.py` lists what no test can run, and `folders.py` makes each page's folder.
Outside the guides that is a checkout with a few cases, so a page's tests must be in `KEPT`.
"""
