"""A project with one target, and runs of it within the test's own process."""

import json

from tests.daily.project import call


def make(folder, suite="builtin:tosa_ops", backend="reference", **keys):
    target = {"suite": suite, "backend": backend, "include": ["*"], **keys}
    folder.mkdir(exist_ok=True)
    (folder / "BUILD.yaml").write_text(json.dumps({"targets": {"device": target}}))


def results_of(folder, command, *words, jobs=0):
    """Call `run` or `judge`, and read the results."""
    file = folder / "results.jsonl"
    file.unlink(missing_ok=True)
    done = call(
        folder, command, *words, f"--results={file}", f"--jobs={jobs}", "-pno:cacheprovider"
    )
    lines = file.read_text().splitlines() if file.exists() else []
    done.results = [one for one in map(json.loads, lines) if one["status"] != "excluded"]
    return done


def field(done, name):
    return {(one["test"], one["case"]): one[name] for one in done.results}
