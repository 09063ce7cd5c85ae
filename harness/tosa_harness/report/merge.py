"""Joining result files into one set of results, and noticing what is missing from it.

The files may hold several runs, such as one for each target. Each run must be complete by itself:
shards add up only if they have the same selection of cases, seeds, count and commit.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tosa_harness.case import BadInput, place
from tosa_harness.engine.result import Result
from tosa_harness.engine.selection import Shard
from tosa_harness.report.reading import read_results
from tosa_harness.report.verdict import idle_complaints
from tosa_harness.report.words import commit_of

_MOST_NAMED_SHARDS = 256
_GREEN_FROM_BEST = ("excluded", "pass", "tolerated", "xfail")
"""An exclusion comes first, as it says nothing, and so gives way to any other result."""


@dataclass(frozen=True)
class Merged:
    results: list[Result]
    gaps: list[str]
    """A sentence for each shard or target that is missing or cut off."""

    @property
    def idle_complaints(self) -> list[str]:
        """A sentence for each target, or for the whole, of which no case reached a backend."""
        whole_suites = sorted({result.target for result in self.results if result.whole_suite})
        return idle_complaints(whole_suites, {r.target for r in self.results if r.ran})


class _Run(NamedTuple):
    """What all the shards of one run agree on."""

    selection: str
    """Empty for a run that was not sharded, and in files from release 0.1.0."""
    seed: int
    shards: int
    filled_shards: int
    """The shards after these have no cases, and so no lines."""


class _Part(NamedTuple):
    """The results that one process wrote."""

    run: _Run
    shard: int
    targets: frozenset[str]


def merge(paths: Iterable[Path], targets: Sequence[str] = (), keeps_detail: bool = False) -> Merged:
    """Read files, and folders of `.jsonl` files, which should hold at least these targets.

    A failure's `detail` takes several times the memory of all its other fields, so it is kept only
    for a caller that will show it or write it.
    """
    kept: dict[tuple[object, ...], Result] = {}
    parts, gaps, empty_files = [], [], []
    firsts: list[Result] = []
    for path in dict.fromkeys(file.resolve() for given in paths for file in _files(given)):
        by_process = defaultdict(list)
        for result in read_results(path):
            if not keeps_detail:
                result.detail.clear()
            by_process[result.selection, result.shard, result.total].append(result)
            key = (result.target, result.file, result.test, result.case, result.seed, result.device)
            first = kept.get(key, result)
            if first.shard != result.shard and _run_of(first, path) == _run_of(result, path):
                gaps.append(
                    f"shards {first.shard} and {result.shard} overlap: their selections differ"
                )
            kept[key] = _worse(first, result)
        if not by_process:
            empty_files.append(path)
        for results in by_process.values():
            firsts.append(results[0])
            for seed in {result.seed for result in results}:  # each target may have its own
                parts += _parts_of([result for result in results if result.seed == seed], path)
            shard, total = results[0].shard, results[0].total
            if total and len(results) % total:
                gaps.append(
                    f"{place(path)} is cut off: shard {shard} has "
                    f"{len(results) % total:,} of its {total:,} results"
                )
    # An empty file is that of a shard with no cases, or else that of a run that died at its start.
    empty_shards = sum(run.shards - run.filled_shards for run in {part.run for part in parts})
    if len(empty_files) > empty_shards:
        gaps += [f"{place(path)} holds no results" for path in empty_files]
    gaps += _missing_shards(parts)
    gaps += _disagreeing_groups(firsts)
    gaps += _disagreeing_commits(firsts)
    gaps += [
        f"the target {target} is missing: no file has a result for it"
        for target in targets
        if not any(target in part.targets for part in parts)
    ]
    return Merged(list(kept.values()), list(dict.fromkeys(gaps)))


def _worse(first: Result, second: Result) -> Result:
    """Choose between two results of one case. A pass cancels no failure, not even a listed one."""
    if not first.is_green or not second.is_green:
        return second if first.is_green else first
    return max(second, first, key=lambda result: _GREEN_FROM_BEST.index(result.status))


def _files(path: Path) -> list[Path]:
    if not (files := sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]):
        raise BadInput.at(path, None, "there is no .jsonl file in this folder")
    return files


def _shard_of(result: Result, path: Path) -> Shard:
    try:
        number, out_of = map(int, result.shard.split("/"))
    except ValueError:
        raise BadInput.at(path, None, f"{result.shard!r} is not a shard") from None
    return Shard(number, out_of)


def _run_of(result: Result, path: Path) -> _Run:
    shards = _shard_of(result, path).out_of
    return _Run(result.selection, result.seed, shards, result.filled_shards or shards)


def _parts_of(results: Sequence[Result], path: Path) -> list[_Part]:
    """Describe results of one file that agree on their run and shard."""
    first, names = results[0], frozenset(result.target for result in results)
    # More lines than one process was to write: the files of several targets' runs were joined.
    groups = [frozenset([name]) for name in names] if len(results) > first.total else [names]
    return [_Part(_run_of(first, path), _shard_of(first, path).number, group) for group in groups]


def _disagreeing_groups(results: Iterable[Result]) -> Iterator[str]:
    """Find shards that were to divide the same tests, and found different cases in them."""
    first_of_group: dict[tuple[str, ...], Result] = {}
    for result in (one for one in results if one.shard_group):
        shards, out_of = result.shard_group.partition(":")[0], result.shard.partition("/")[2]
        first = first_of_group.setdefault((result.selection, shards, out_of), result)
        if first.shard_group != result.shard_group:
            yield f"shards {first.shard} and {result.shard} do not add up: their selections differ"


def _disagreeing_commits(results: Iterable[Result]) -> Iterator[str]:
    """Find shards of one run that tested different commits. One outside a checkout has none."""
    first_of_run: dict[tuple[str, str], Result] = {}
    for result in (one for one in results if one.selection and one.commit):
        first = first_of_run.setdefault((result.selection, result.shard.partition("/")[2]), result)
        if first.commit != result.commit:
            yield (
                f"shards {first.shard} and {result.shard} of {result.target} do not add up: they "
                f"ran at the commits {commit_of(first)} and {commit_of(result)}"
            )


def _missing_shards(parts: Sequence[_Part]) -> Iterator[str]:
    for target, run in sorted({(name, part.run) for part in parts for name in part.targets}):
        of_run = [part for part in parts if part.run == run]
        if not run.selection:
            # With no digest to tell runs apart, go by the targets that share a shard with this one.
            together = {name for part in of_run if target in part.targets for name in part.targets}
            of_run = [part for part in of_run if part.targets & together]
        seen = {part.shard for part in of_run}
        if run.selection:  # a shard without this target may hold only targets of other seeds
            alike = [part for part in parts if part.run._replace(seed=run.seed) == run]
            with_target = {part.shard for part in alike if target in part.targets}
            seen |= {part.shard for part in alike} - with_target
        missing = (number for number in range(1, run.filled_shards + 1) if number not in seen)
        others = {
            part.shard: part.run
            for part in parts
            if target in part.targets and part.run.shards == run.shards
        }
        for number in islice(missing, _MOST_NAMED_SHARDS):
            complaint = f"shard {number}/{run.shards} of {target} is missing"
            if number not in others:
                yield complaint
            elif others[number].seed != run.seed:
                yield f"{complaint} for seed {run.seed}: the one given has {others[number].seed}"
            else:
                yield f"{complaint}: the one given is from a run with another selection of cases"
