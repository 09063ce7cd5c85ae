"""Joining result files into one run, and noticing what is missing from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tosa_harness.case import BadInput, place
from tosa_harness.engine.result import Result
from tosa_harness.report.reading import read_results

_MOST_NAMED = 256


@dataclass(frozen=True)
class Merged:
    results: list[Result]
    gaps: list[str]
    """A sentence for each shard or target that is missing or cut off."""


class _Part(NamedTuple):
    """What one process ran."""

    shard: int
    shards: int
    targets: frozenset[str]


def merge(paths: Iterable[Path], targets: Sequence[str] = ()) -> Merged:
    """Read files, and folders of `.jsonl` files, which should hold at least these targets."""
    kept: dict[tuple[object, ...], Result] = {}
    parts, gaps = [], []
    for path in dict.fromkeys(file.resolve() for given in paths for file in _files(given)):
        runs = defaultdict(list)
        for result in read_results(path):
            runs[result.shard, result.total].append(result)
            key = (result.target, result.file, result.test, result.case, result.seed, result.device)
            first = kept.get(key, result).shard
            if first != result.shard and _shard(first, path)[1] == _shard(result.shard, path)[1]:
                gaps.append(f"shards {first} and {result.shard} overlap: their selections differ")
            # A second try that passes does not unsay a failure.
            if key not in kept or kept[key].is_green:
                kept[key] = result
        if not runs:
            gaps.append(f"{place(path)} holds no results")
        for (shard, total), results in runs.items():
            index, count = _shard(shard, path)
            names = frozenset(result.target for result in results)
            is_joined = len(results) > total  # several runs, in one file
            groups = [frozenset([name]) for name in names] if is_joined else [names]
            parts += [_Part(index, count, group) for group in groups]
            if total and len(results) % total:
                gaps.append(
                    f"{place(path)} is cut off: shard {shard} has "
                    f"{len(results) % total:,} of its {total:,} results"
                )
    return Merged(list(kept.values()), [*dict.fromkeys(gaps), *_missing(parts, targets)])


def _files(path: Path) -> list[Path]:
    if not (files := sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]):
        raise BadInput.at(path, None, "there is no .jsonl file in this folder")
    return files


def _shard(text: str, path: Path) -> tuple[int, int]:
    try:
        index, count = map(int, text.split("/"))
    except ValueError:
        raise BadInput.at(path, None, f"{text!r} is not a shard") from None
    return index, count


def _missing(parts: Sequence[_Part], targets: Sequence[str]) -> Iterator[str]:
    for target, shards in sorted({(name, part.shards) for part in parts for name in part.targets}):
        alike = [part for part in parts if part.shards == shards]
        # A shard of a run over several targets need not have a case for each of them.
        company = {name for part in alike if target in part.targets for name in part.targets}
        seen = {part.shard for part in alike if part.targets & company}
        for shard in islice((one for one in range(1, shards + 1) if one not in seen), _MOST_NAMED):
            yield f"shard {shard}/{shards} of {target} is missing"
    for target in dict.fromkeys(targets):
        if not any(target in part.targets for part in parts):
            yield f"the target {target} is missing: no file has a result for it"
