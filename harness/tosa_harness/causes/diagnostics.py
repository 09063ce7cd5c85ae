"""The causes of failures that have no wrong values to go by: errors, crashes, refusals and so on.

The evidence is a `Symptom`. Where it holds a backend's diagnostic, the diagnostic's words go into
the cause's name, without whatever varies from case to case: numbers, types, shapes, paths, the
names of values, and quoted code.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from tosa_harness.causes.cause import Cause, cause_in, circumstances
from tosa_harness.tosa.graph import Graph, Node
from tosa_harness.tosa.lookup import records_in

_WORDS_IN_A_NAME = 5
_LONGEST_WORD = 32
_LONGEST_LINE = 1000
"""How much of a diagnostic's line is read. The patterns below take quadratic time at worst."""
_QUOTED_CHARACTERS = 200
_COMPLAINT = re.compile(r"(?i)(?!Fatal Python error).*(error\b|assert|fatal|panic|exception\b)")
"""Matches a line that reports an error, but for the one by which Python announces any crash."""
_DUMPED_CODE = re.compile(r":\s+%.*")
_VARYING = re.compile(
    r"""
    \S*[/\\]\S*[/\\.]\S* | (?<!\w)/\S+  # a path
    | \S+\.\w+(?=:\d)                   # a file's name before a line number
    | [%@^$][\w.$-]+                    # the name of a value, symbol or block
    | \w*<.*> | \[[^]]*\] | \{.*\}      # a type, a shape, attributes
    | \b(?:0x)?[0-9a-f]{6,}\b           # an address or a hash
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"\w+(?:\.\w+)*", re.ASCII)
_DIMENSIONALITY = re.compile(r"(?<=[a-z_])[1-3]d(?![a-z0-9])")
"""The digit in a name such as `conv2d`, which is part of the word and no number."""
_IGNORED_WORDS = re.compile(
    r"an?|the|of|to|in|on|at|for|is|are|was|were|be|has|have|it|its|that|this|with|and|or|by|as"
    r"|op|operation|error|failed|explicitly|marked|illegal|bytes?|elements?|died|signal"
    r"|inputs?|outputs?|bool|true|false|nan|inf"
)
"""Words that tell no two faults apart, or that stand for a value or type without a digit."""


@dataclass(frozen=True)
class Symptom:
    """How a run failed, if not by its values."""

    kind: str
    """The start of the part of the name after the slash, such as `error` or `output-shape`."""
    finding: str
    """What happened, in words that follow the op's name and a colon."""
    diagnostic: str = ""
    """What the backend said. It completes both the name and the finding."""

    def full_kind(self, graph: Graph) -> str:
        """Return the whole part of the name after the slash, for a failure of this graph."""
        words = _stable_words(_main_line(self.diagnostic), graph)
        kept = [word[:_LONGEST_WORD] for word in words[:_WORDS_IN_A_NAME]]
        if kept != words:  # diagnostics that differ only further on must still get two names
            kept.append(f"{zlib.crc32(' '.join(words).encode()):08x}"[:4])
        return "-".join([self.kind, *kept])


def code_symptom(stage: str, complaint: str) -> Symptom:
    """Return the symptom of generated code that fails a case's FileCheck lines."""
    first_line, _, _ = complaint.partition("\n")
    kind = "code-" + re.sub(r"[^a-z0-9_.]", "_", stage.lower())
    return Symptom(kind, f"the code at stage {stage} is not as checked: {first_line}")


def cause_of_symptom(symptom: Symptom, graph: Graph, nodes: Sequence[Node]) -> Cause:
    """Explain a symptom that these nodes of a graph show. With no nodes, the whole graph does."""
    finding = symptom.finding
    if line := _main_line(symptom.diagnostic):
        finding += f": {line[:_QUOTED_CHARACTERS]}{'...' * (len(line) > _QUOTED_CHARACTERS)}"
    if facts := "; ".join(filter(None, (circumstances(graph, node) for node in nodes))):
        finding += f" ({facts})"
    return cause_in(graph, nodes, symptom.full_kind(graph), finding)


def complaint_in(output: str) -> str:
    """Return the first line of a program's output that reports an error, if any does."""
    return next((line for line in output.splitlines() if _COMPLAINT.match(line)), "")


def _main_line(diagnostic: str) -> str:
    """Return a diagnostic's first line or, if that only introduces a tool's output, its error."""
    first, _, rest = diagnostic.strip().partition("\n")
    if first.endswith(":") or re.search(r"\b(exit(ed)?|died)\b", first):
        second, _, _ = rest.strip().partition("\n")
        first = f"{first} {complaint_in(rest) or second}"
    return _DUMPED_CODE.sub("", first[:_LONGEST_LINE]).strip()


def _stable_words(line: str, graph: Graph) -> list[str]:
    """List, once each, the words of a diagnostic that another case of its fault would have too."""
    operands = {operand.name for record in records_in(graph) for operand in record.operands}
    tensors = {name.lower() for name in graph.types.keys() - operands}
    words = _WORD.findall(_VARYING.sub(" ", line).lower())
    return list(
        dict.fromkeys(
            word
            for word in words
            if not re.search(r"\d", _DIMENSIONALITY.sub("", word))
            and not _IGNORED_WORDS.fullmatch(word)
            and word not in tensors
            and word.removeprefix("tosa.") not in graph.ops
        )
    )
