"""`tosa-harness init`: start a BUILD.yaml and a backend in another repository."""

import argparse
import re
import shlex
from pathlib import Path
from string import Template

from tosa_harness.case import BadInput
from tosa_harness.cases.files import BUILD_FILE
from tosa_harness.saving import save

_STARTER = Path(__file__).with_name("starter")


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, default=Path(), help="by default, the working folder")
    add("--name", default="mine", help="the target's name; the backend goes in NAME_backend.py")


def main(arguments: argparse.Namespace) -> int:
    name, folder = arguments.name, arguments.folder
    if not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        raise BadInput(f"--name={name}: start with a letter, and use letters, digits, - and _")
    stem = name.lower().replace("-", "_")
    names = {"name": name, "module": f"{stem}_backend", "backend": stem.title().replace("_", "")}
    files = {folder / BUILD_FILE: "build.txt", folder / f"{stem}_backend.py": "backend.txt"}
    for path in files:
        if path.exists() or path.is_symlink():
            raise BadInput.at(path, None, "it exists already, so nothing was written")
    for path, template in files.items():
        save(path, Template((_STARTER / template).read_text("utf-8")).substitute(names).encode())
        print(f"wrote {path}")
    move = f"  cd {shlex.quote(str(folder))}\n" if folder != Path() else ""
    print(
        f"\nNext, call your compiler from {stem}_backend.py, and:\n{move}"
        "  tosa-harness run -m smoke     # every operator, in seconds\n"
        "  tosa-harness triage --write   # list what fails today, so that CI is green"
    )
    return 0
