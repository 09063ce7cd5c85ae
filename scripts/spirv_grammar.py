"""Write the SPIR-V grammar table from Khronos' SPIRV-Headers.

Usage: python scripts/spirv_grammar.py PATH/include/spirv/unified1
"""

import json
import sys
from pathlib import Path
from typing import Any

TABLE = Path(__file__).parents[1] / "backends/tosa_backends/spirv/grammar.json"
KINDS = {
    "IdRef": "Id",
    "IdScope": "Id",
    "IdMemorySemantics": "Id",
    "PairLiteralIntegerIdRef": "Case,Id",
    "PairIdRefLiteralInteger": "Id,LiteralInteger",
    "PairIdRefIdRef": "Id,Id",
}


def signature(operands: list[dict[str, str]]) -> str:
    return " ".join(
        KINDS.get(operand["kind"], operand["kind"]) + operand.get("quantifier", "")
        for operand in operands
    )


def rows(entries: list[dict[str, Any]], name: str, number: str, operands: str) -> dict[str, Any]:
    """Give each name its number and signature. An alias comes after the name that it stands for."""
    return {
        spelling: [int(str(entry[number]), 0), signature(entry.get(operands, []))]
        for entry in entries
        for spelling in (entry[name], *entry.get("aliases", []))
    }


def main(headers: Path) -> None:
    core = json.loads((headers / "spirv.core.grammar.json").read_text())
    glsl = json.loads((headers / "extinst.glsl.std.450.grammar.json").read_text())
    kinds = [kind for kind in core["operand_kinds"] if "enumerants" in kind]
    table = {
        "source": "SPIRV-Headers {major_version}.{minor_version} revision {revision}, "
        "copyright The Khronos Group Inc., MIT licence".format(**core),
        "masks": [kind["kind"] for kind in kinds if kind["category"] == "BitEnum"],
        "Op": rows(core["instructions"], "opname", "opcode", "operands"),
        "GLSL": rows(glsl["instructions"], "opname", "opcode", "operands"),
        **{k["kind"]: rows(k["enumerants"], "enumerant", "value", "parameters") for k in kinds},
    }
    lines = (f'"{key}":{json.dumps(row, separators=(",", ":"))}' for key, row in table.items())
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
