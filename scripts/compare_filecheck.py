"""Compare our FileCheck verdicts with those of LLVM's program, on seeded random lines and text.

    python scripts/compare_filecheck.py /usr/lib/llvm-22/bin/FileCheck --pairs=5000 --seed=1

Random lines would nearly always fail, which would prove little. So each pair starts from a text,
and its lines are cut from that text, in or near their order, with pieces replaced by regular
expressions and variables. Some lines are then damaged. The script prints each pair on which the
verdicts differ, and exits with 1 if there is one. A pair on which LLVM's program crashes or hangs
has no verdict, so it is counted and another takes its place.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tosa_harness.case import BadInput, CodeCheck
from tosa_harness.judge import checks

PREFIXES = ["CHECK", "GPU"]
WORDS = [
    *["a", "ab", "aab", "b", "add", "add.i", "v", "vec", "v1", "v2", "v12", "%x", "A_b", "é"],
    *["0", "1", "2", "3", "12", "007", "-2", "0x1f", "0x20", "1F", "ff", "[1]", "(a)", "{b}", "*"],
]
GAPS = [" ", " ", " ", " ", ", ", "  ", "\t", ""]
ATOMS = [
    *["a", "b", "v", "1", " ", ".", ".", "[a-z]", "[0-9]", "[^ ]", "[^a]", "[]a]", "[a-]", r"\."],
    *["[[:alpha:]]", "[[:digit:]]", "[[:alnum:]_]", "[[:space:]]", "[[:punct:]]", "[[:xdigit:]]"],
    *["[^[:lower:]]", "[[:upper:][:blank:]]", "[[:print:]]", "[[:graph:]]", r"\d", r"[\w]", r"\["],
]
REPETITIONS = ["", "", "", "*", "*", "+", "+", "?", "{2}", "{1,2}", "{0,}"]
ANCHORS = ["^", "$", "[[:<:]]", "[[:>:]]"]
DAMAGE = [*"[]{}()|*+?^$\\:#,-@ ", "[[", "]]", "{{", "}}", "[[S]]", "[[#N]]", "[[@LINE]]"]
KINDS = ["", "-NEXT", "-SAME", "-EMPTY", "-NOT", "-DAG", "-LABEL", "-COUNT-2", "-COUNT-0"]


class PairMaker:
    """Makes one text, and FileCheck lines that nearly fit it."""

    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.vocabulary = self.random.sample(WORDS, self.random.randint(2, 8))
        self.rows = [self.row() for _ in range(self.random.randint(1, 8))]
        self.strings: dict[str, str] = {}
        self.numbers: dict[str, int] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def row(self) -> list[str]:
        """Return a line of the text, as words and the gaps between them."""
        words = self.random.choices(self.vocabulary, k=self.random.choice([0, 1, 2, 3, 4, 5]))
        return [piece for word in words for piece in (word, self.random.choice(GAPS))][:-1]

    def text(self) -> str:
        lines = [self.random.choice(["", "", "", "  "]) + "".join(row) for row in self.rows]
        if self.chance(0.05):  # so that the match lies across or beyond the first few kilobytes
            lines[:0] = ["~" * 50] * self.random.randint(36, 44)
        newline = "\r\n" if self.chance(0.05) else "\n"
        return newline.join(lines) + self.random.choice([newline, newline, ""])

    def lines(self) -> str:
        directives: list[tuple[str, str]] = []
        previous = None
        for index, row in enumerate(self.rows):
            if self.chance(0.3):
                continue
            if self.chance(0.2):
                directives.append(("-NOT", self.pattern([self.random.choice(WORDS)])))
            directives += self.directives_for(row, follows=previous == index - 1)
            previous = index
        if not directives or self.chance(0.25):
            directives.append(("-NOT", self.pattern([self.random.choice(self.vocabulary)])))
        if len(directives) > 1 and self.chance(0.15):
            at = self.random.randrange(len(directives) - 1)
            directives[at : at + 2] = directives[at + 1], directives[at]
        if self.chance(0.2):
            at = self.random.randrange(len(directives))
            directives[at] = self.damaged(*directives[at])
        written = [
            f"{self.random.choice(PREFIXES)}{kind}:{self.random.choice(GAPS[:4] + GAPS[5:])}{body}"
            for kind, body in directives
        ]
        if self.chance(0.1):
            ignored = self.random.choice(["OTHER: zz", "COM: CHECK: zz", "XCHECK: zz", ""])
            written.insert(self.random.randrange(len(written)), ignored)
        return "\n".join(written) + "\n"

    def directives_for(self, row: list[str], follows: bool) -> list[tuple[str, str]]:
        if not row:
            return [("-EMPTY", "")] if follows else []
        kind = self.random.choice(["", "", "-DAG", "-LABEL", "-COUNT", *["-NEXT"] * 3 * follows])
        if kind == "-DAG":
            words = self.random.sample(row[::2], self.random.randint(1, len(row[::2])))
            return [(kind, self.pattern([word])) for word in words]
        if kind == "-COUNT":
            count = max(1, row.count(row[0]) + self.random.choice([-1, 0, 0, 1]))
            return [(f"-COUNT-{count}", self.pattern(row[:1]))]
        start, end = sorted(2 * self.random.randrange(len(row[::2])) for _ in range(2))
        found = [(kind, self.pattern(row[start : end + 1], variables=kind != "-LABEL"))]
        if row[end + 2 :] and self.chance(0.4):
            found.append(("-SAME", self.pattern(row[end + 2 :])))
        return found

    def damaged(self, kind: str, body: str) -> tuple[str, str]:
        if self.chance(0.4):
            return self.random.choice(KINDS), body
        at = self.random.randint(0, len(body))
        if self.chance(0.3):
            return kind, body[:at] + body[at + 1 :]
        return kind, body[:at] + self.random.choice(DAMAGE) + body[at:]

    def pattern(self, pieces: list[str], variables: bool = True) -> str:
        written = "".join(self.piece(piece, variables) for piece in pieces)
        if self.chance(0.1):
            anchor = "{{" + self.random.choice(ANCHORS) + "}}"
            return anchor + written if anchor[2:-2] in ANCHORS[::2] else written + anchor
        return written

    def piece(self, word: str, variables: bool) -> str:
        if not word.strip():
            return self.random.choice([word, word, word, word * 2, "{{ *}}", "{{[[:space:]]*}}"])
        known = [name for name, value in self.strings.items() if value == word]
        if variables and known and self.chance(0.7):
            return f"[[{self.random.choice(known)}]]"
        if variables and re.fullmatch("-?[0-9]+|0x..|1F|ff", word) and self.chance(0.6):
            return self.numeric_block(word)
        if variables and self.chance(0.25):
            name = self.random.choice(["S", "T", "$U"])
            self.strings[name] = word
            return f"[[{name}:{self.regex_for(word)}]]"
        return "{{" + self.regex_for(word) + "}}" if self.chance(0.3) else word

    def regex_for(self, word: str) -> str:
        """Return an expression that matches the word, often among other things."""
        exact = re.sub(r"([^\w ,%-])", r"[\1]", word)
        other = self.regex(depth=0)
        choices = [exact, "[^ ]+", ".*", ".+", f"{exact}|{other}", f"{other}|{exact}"]
        choices += [f"({other})?{exact}", f"({exact}|{other})+", f"{exact}({other})*"]
        return self.random.choice(choices)

    def regex(self, depth: int) -> str:
        parts = []
        for _ in range(self.random.randint(1, 3)):
            atom = self.random.choice(ATOMS)
            if depth < 2 and self.chance(0.2):
                branches = (self.regex(depth + 1) for _ in range(self.random.randint(1, 2)))
                atom = f"({'|'.join(branches)})"
            parts.append(atom + self.random.choice(REPETITIONS))
        regex = "".join(parts)
        return f"({regex})" if regex.endswith("}") else regex  # a third brace would end the block

    def numeric_block(self, word: str) -> str:
        formats = {"007": "%.3u", "-2": "%d", "0x1f": "%#x", "0x20": "%#.2x", "1F": "%X"}
        number_format = (formats | {"ff": "%x"}).get(word, self.random.choice(["", "", "%u", "%d"]))
        value = int(word, 16 if "x" in number_format.lower() else 10)
        expression = self.expression(value) if self.chance(0.6) else ""
        definition = ""
        if self.chance(0.6):
            name = self.random.choice("NM") + re.sub(r"\W", "", number_format)
            self.numbers[name] = value
            definition = f"{name}:"
        if expression and self.chance(0.1):
            expression = f" == {expression} "
        stated = f"{number_format}," if number_format and self.chance(0.9) else ""
        return f"[[#{stated}{definition}{expression}]]"

    def expression(self, value: int) -> str:
        if not self.numbers or self.chance(0.15):
            return self.random.choice([str(value), hex(value), f"add({value - 8}, 010)"])
        name, known = self.random.choice(sorted(self.numbers.items()))
        return self.random.choice(
            [
                f"{name}{value - known:+}",
                f"{name} - ({known - value})",
                f"sub({name},{known - value})",
                f"mul({name}, 2) + {value - 2 * known}",
                f"div({name},-3)+{value - int(known / -3)}",
                f"max({name}, min({value}, 9999))",
            ]
        )


def llvm_verdict(program: Path, lines: str, text: str, scratch: Path) -> str:
    """Return `pass`, `fail`, `invalid` (the lines are, or the text is empty), or `no verdict`."""
    scratch.write_bytes(lines.encode())
    options = [f"--check-prefixes={','.join(PREFIXES)}", "--allow-unused-prefixes"]
    command = [program, scratch, *options, "--dump-input=never"]
    try:
        done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=10)
    except subprocess.TimeoutExpired:
        return "no verdict"
    return "no verdict" if done.returncode < 0 else ("pass", "fail", "invalid")[done.returncode]


def our_complaint(lines: str, text: str) -> str:
    """Go the way of a manifest's lines: validated when it is read, and then matched."""
    check = CodeCheck("text", lines)
    try:
        checks.validate(check, Path("lines"))
    except BadInput as error:
        return str(error)
    return checks.failure(check, text, PREFIXES, "lines")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("program", type=Path, help="LLVM's FileCheck, version 19 or later")
    parser.add_argument("--pairs", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    verdicts: Counter[str] = Counter()
    differences = 0
    with tempfile.TemporaryDirectory() as folder:
        while (index := verdicts.total()) - verdicts["no verdict"] < arguments.pairs:
            maker = PairMaker(f"{arguments.seed}/{index}")
            text, lines = maker.text(), maker.lines()
            verdict = llvm_verdict(arguments.program, lines, text, Path(folder, "lines"))
            verdicts[verdict] += 1
            if verdicts["no verdict"] > arguments.pairs:
                sys.exit(f"{arguments.program} keeps crashing")
            if verdict == "no verdict":  # nested repetitions can exhaust LLVM's stack or time
                continue
            complaint = our_complaint(lines, text)
            if bool(complaint) == (verdict == "pass"):
                differences += 1
                print(f"pair {index}: text {text!r}\n{lines}LLVM: {verdict}")
                print(f"ours: {complaint or 'pass'}\n")
    counts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
    print(f"{differences} of {arguments.pairs} verdicts differ (LLVM: {counts})")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
