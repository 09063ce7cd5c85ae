"""Reading a results file, be it from this release, an earlier one, or a run that was killed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tosa_harness.case import BadInput
from tosa_harness.engine.result import FORMAT, GREEN, RED, Result

_RESULT = TypeAdapter(Result)
_STATUSES = frozenset(GREEN + RED)
_OBSERVED_BEHIND = {"xpass": "pass", "tolerated": "mismatch", "xfail": "mismatch"}


def read_results(path: Path) -> Iterator[Result]:
    """Yield a file's results. A last line that was cut off is left out."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if line.strip() and (result := _parse(line, path, number)):
                    yield result if result.observed else _upgraded(result)
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput.at(path, None, f"cannot read it: {error}") from None


def _upgraded(result: Result) -> Result:
    """Fill in `observed` and `ran`, which release 0.1.0 did not write.

    That release gave the status behind an `xfail` only as the start of the message.
    """
    observed, message = _OBSERVED_BEHIND.get(result.status, result.status), result.message
    status, _, rest = message.partition(", as expected: ")
    if result.status == "xfail" and status in RED:
        observed, message = status, rest.removeprefix(result.reason).strip()
    ran = result.reached and result.status != "excluded"
    return result.changed(observed=observed, message=message, ran=ran)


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
        is_cut_off = line.startswith("{") and not line.rstrip(" ").endswith(("\n", "}"))
        if is_cut_off:
            return None
        raise BadInput.at(path, number, "this is not a result line") from None
