"""Packs: the runs of a plan as plain files, for a device that the harness cannot reach.

`tosa-harness pack` writes a folder for each run, any program on any machine fills in the outputs,
and `tosa-harness judge` executes the same plan again, with those files in place of a backend. A
*follow-up* pack holds the further runs that place the faults which judging has found.

`pack.py` has a pack's layout, `packing.py` fills one from a plan and checks that it still fits the
project, and `answers.py` reads it for the engine. docs/reference/devices.md describes packs for
users.
"""
