"""The commands of `tosa-harness`, one module each: adapters from arguments to the layers below.

A command's module has `declare(parser)`, which adds its arguments, and `main(arguments)`, which
returns its exit code. `run.py`, `pack.py` and `judge.py` have `run(words)` in place of `main`, as
they hand arguments on as they were typed. `case_arguments.py`, `switch_arguments.py` and
`result_source.py` hold arguments that several commands share. Start reading at
`../cli.py`, which lists the commands. This package may import any other but `cli`.
"""
