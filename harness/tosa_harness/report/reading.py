"""Reading a file of results, which may come from another program or from a run that was killed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tosa_harness.case import BadInput
from tosa_harness.engine.result import FORMAT, GREEN, RED, Result

_RESULT = TypeAdapter(Result)
_STATUSES = frozenset(GREEN + RED)


def read_results(path: Path) -> Iterator[Result]:
    """Yield a file's results. A last line that was cut off is left out."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if line.strip() and (result := _parse(line, path, number)):
                    yield result
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput.at(path, None, f"cannot read it: {error}") from None


def _parse(line: str, path: Path, number: int) -> Result | None:
    with suppress(ValidationError):
        result = _RESULT.validate_json(line)
        if result.format <= FORMAT and result.status in _STATUSES:
            return result
    # Python's parser takes twice as long, but also takes a lone surrogate in a backend's message.
    try:
        record = json.loads(line)
        if record["format"] > FORMAT:
            raise BadInput.at(path, number, f"format {record['format']} needs a newer tosa-harness")
        if record["status"] not in _STATUSES:
            raise ValueError(record["status"])
        return _RESULT.validate_python(record)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput.at(path, number, f"{fault['loc'][0]}: {fault['msg']}") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        if line.startswith("{") and not line.rstrip(" ").endswith(("\n", "}")):
            return None
        raise BadInput.at(path, number, "this is not a result line") from None
