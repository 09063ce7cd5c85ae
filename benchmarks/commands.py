"""Whole commands, beside the times that they are meant to keep to."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import HARNESS, Row, timed
from benchmarks.suites import SUITE, write_ten_copies

RESULTS, VALUES, FILES = 200_000, 1_000_000, 3_000

ON_SIZES = [
    # The folder, the command, and the CPU seconds that it should keep to.
    ("one", "init new", 0.2),
    ("one", "schema manifest", 0.5),
    ("one", "doctor", 1),
    ("one", "check", 0.5),
    ("one", "list", 0.5),
    ("one", "matrix --shards=4", 0.5),
    ("one", "disable t0 --target=t --reason=r", 0.5),
    ("one", "enable t0 --target=t", 0.5),
    ("one", "show t0", 0.5),
    ("one", "run --results=r.jsonl", 1.5),
    ("one", "report r.jsonl --report=r.html", 0.5),
    ("one", "coverage r.jsonl", 0.5),
    ("one", "triage r.jsonl", 0.5),
    ("one", "fuzz --cases=20", 2),
    ("one", "fuzz --cases=2000", 10),
    ("one", "reduce t0 --backend=wrong:Wrong", 2),
    ("one", "mutate --op=abs --count=10", 5),
    ("one", "mutate --count=200", 60),
    ("values", "check", 3),
    ("values", "show t0", 5),
    ("values", "reduce t0 --backend=wrong:Wrong", 8),
    ("lists", "check", 3),
    ("lists", "check suite/t0.yaml", 1),
    ("lists", "list", 1),
    ("lists", "list --cases", 3),
    ("lists", "disable t0 --target=t --reason=r", 2),
    ("lists", "enable t0 --target=t", 2),
    ("lists", "run --results=r.jsonl", 8),
    ("lists", "run --collect-only -q suite/t1*.yaml", 3),
    ("lists", "triage r.jsonl", 5),
    ("copies", "check", 20),
    ("copies", "list", 0.5),
    ("copies", "list --cases", 20),
    ("copies", "matrix --shards=200", 1),
    ("copies", "show abs_0::drops_the_sign", 0.5),
    ("results", "report r.jsonl", 4),
    ("results", "report r.jsonl --report=r.html", 5),
    ("results", "report r.jsonl --baseline=r.jsonl", 8),
    ("results", "coverage r.jsonl", 4),
]
SIZES = {
    "one": "one case",
    "values": f"{VALUES:,} values",
    "lists": f"{FILES:,} tests and entries",
    "copies": "ten suites",
    "results": f"{RESULTS:,} results",
}
WRONG = """
from tosa_harness import Backend

class Wrong(Backend):
    def run(self, graph, inputs):
        return {"output": inputs["input1"]}
"""


def wall_time(*words: object) -> float:
    return timed([HARNESS, *words]).wall


def cpu_time(command: str, folder: Path) -> float:
    words: list[object] = []
    for word in command.split():
        words += sorted(folder.glob(word)) if "*" in word else [word]
    # `report` exits with 1 for the failures among its results.
    return timed([HARNESS, *words], folder, codes=(0, int(words[0] == "report"))).cpu


def write_project(folder: Path, tests: list[list[int]], lists: str = "") -> None:
    """Write a target `t`, and a test of ABS for each list of values."""
    (folder / "suite").mkdir(parents=True)
    (folder / "wrong.py").write_text(WRONG)
    target = f"suite: suite\n    backend: reference\n    include: ['*']\n{lists}"
    (folder / "BUILD.yaml").write_text(f"targets:\n  t:\n    {target}")
    for index, values in enumerate(tests):
        case = "{name: a, matrix: {n: [1, 2]}" if lists else "{name: a"
        case += f", inputs: {{input1: {{dtype: i32, values: {values}}}}}}}"
        (folder / "suite" / f"t{index}.yaml").write_text(f"op: abs\ncases:\n  - {case}\n")


def write_inputs(root: Path) -> None:
    write_project(root / "one", [[-1, 2]])
    write_project(root / "values", [[index % 1999 - 999 for index in range(VALUES)]])
    entries = (f"      - {{test: t{i}, case: 'a[n=2]', reason: slow}}\n" for i in range(FILES))
    write_project(root / "lists", [[-i] for i in range(FILES)], f"    exclude:\n{''.join(entries)}")

    write_ten_copies(root / "copies")

    (results := root / "results").mkdir()
    timed([HARNESS, "run", "--target=reference", "-m", "smoke", f"--results={results}/smoke"])
    lines = [json.loads(line) for line in (results / "smoke").read_text().splitlines()]
    with (results / "r.jsonl").open("w") as file:
        for index in range(RESULTS):
            line = lines[index % len(lines)] | {"case": f"c{index}", "total": RESULTS}
            failure = {"status": "mismatch", "message": f"{index} elements differ"}
            print(json.dumps(line if index % 50 else line | failure), file=file)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        edited = Path(folder, "add.yaml")
        text = (SUITE / "add.yaml").read_text()
        edited.write_text(text.replace("name: broadcasts", "name: edited"))
        seconds = min(wall_time("run", edited) for _ in range(3))
    yield "an edited manifest (add) on three backends", "the target", seconds, 2.5
    for words in (["--help"], ["list"], ["check", "suites/tosa_ops/add.yaml"]):
        yield " ".join(words), "the target", min(wall_time(*words) for _ in range(5)), 0.5
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for size, command, target in ON_SIZES:
            seconds = cpu_time(command, Path(folder, size))
            yield f"{SIZES[size]}: {command}", "the target, in CPU time", seconds, target
