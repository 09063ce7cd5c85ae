"""JSON Schemas of manifests, BUILD.yaml and list files, which `tosa-harness schema` prints.

Editors use them to complete keys and to underline mistakes. They are derived from the pydantic
classes that check those files and from the operator records, so they cannot fall out of step. They
are looser than the real checks wherever a template may stand for a value.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from tosa_harness.cases import schema as keys
from tosa_harness.cases.code_checks import STAGES
from tosa_harness.cases.validation import StrictModel
from tosa_harness.data import KINDS
from tosa_harness.targets.build import BuildSpec
from tosa_harness.targets.list_files import ListFileSpec
from tosa_harness.tosa.arguments import Attribute, Operand
from tosa_harness.tosa.lookup import operators_of
from tosa_harness.tosa.record import Operator
from tosa_harness.tosa.types import DType
from tosa_harness.tosa.versions import DEFAULT_VERSION, DRAFT, VERSIONS, Version

Schema = dict[str, Any]

_DIALECT = "http://json-schema.org/draft-07/schema#"
_DEFINITIONS = "#/definitions/"
_TEMPLATE: Schema = {"type": "string", "pattern": r"\{[{%]"}
_WORD: Schema = {"type": "string"}
_OTHER_SPELLINGS = "[A-Z]|^(i1$|int|float|bfloat|fp16|fp32|boolean)|_t$"


def _ref(name: str) -> Schema:
    return {"$ref": _DEFINITIONS + name}


def _either(*choices: Schema) -> Schema:
    return {"anyOf": list(choices)}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _only(properties: Mapping[str, Schema]) -> Schema:
    return {"type": "object", "properties": dict(properties), "additionalProperties": False}


def _names(names: Iterable[str], prefix: str = "") -> Schema:
    """Offer these names for completion, and accept them in upper or lower case."""
    offered = [*map(str, names)]
    patterns = (
        "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else c for c in n) for n in offered
    )
    return _either({"enum": offered}, _WORD | {"pattern": f"^{prefix}({'|'.join(patterns)})$"})


class _Generator(GenerateJsonSchema):
    """Adds the other forms that our validators accept, such as one item in place of a list."""

    def function_before_schema(self, schema: Any) -> Schema:
        found, function = super().function_before_schema(schema), schema["function"]["function"]
        if function in keys.SHORT_FORMS:
            return _either(found, keys.SHORT_FORMS[function])
        if found.get("type") == "array":  # `Several`
            item = found["items"]
            return _either(
                _list(_either(item, {"type": ["array", "null"]})), item, {"type": "null"}
            )
        if function is keys.element_type:
            return _either({"enum": [*map(str, DType)]}, _WORD | {"pattern": _OTHER_SPELLINGS})
        return _either(found, _WORD) if "enum" in found else found

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _definitions(*roots: type[StrictModel]) -> dict[str, Schema]:
    """Return the schemas of these classes and of those within them, allowing YAML's `<<`."""
    _, schema = models_json_schema(
        [(root, "validation") for root in roots],
        ref_template=_DEFINITIONS + "{model}",
        schema_generator=_Generator,
    )
    for definition in schema["$defs"].values():
        if "properties" in definition:
            definition["properties"]["<<"] = {}
    return schema["$defs"]


def _document(title: str, root: str, definitions: dict[str, Schema]) -> Schema:
    return {
        "$schema": _DIALECT,
        **definitions.pop(root),
        "title": title,
        "definitions": definitions,
    }


def build_schema() -> Schema:
    definitions = _definitions(BuildSpec)
    del definitions["TargetSpec"]["required"]  # a merge key may bring them
    return _document("tosa-harness BUILD.yaml", "BuildSpec", _offering_names(definitions))


def lists_schema() -> Schema:
    definitions = _offering_names(_definitions(ListFileSpec))
    return _document("tosa-harness list file", "ListFileSpec", definitions)


def _offering_names(definitions: dict[str, Schema]) -> dict[str, Schema]:
    """Offer the operators and the element types in list entries, where patterns are valid too."""
    for definition in definitions.values():
        for key, names in (("op", operators_of(DRAFT)), ("dtype", DType)):
            if key in (properties := definition.get("properties", {})):
                name = _either({"enum": [*map(str, names)]}, _WORD)
                properties[key] = _either(name, _list(name))
    return definitions


def manifest_schema() -> Schema:
    definitions = _definitions(
        *(keys.ManifestSpec, keys.CaseSpec, keys.SweepSpec),
        *(keys.TensorSpec, keys.ExpectedSpec, keys.RegionSpec),
    )
    case, node, manifest = (definitions[name] for name in ("CaseSpec", "NodeSpec", "ManifestSpec"))
    case["properties"] = definitions.pop("SweepSpec")["properties"] | case["properties"]
    del definitions["GenerateSpec"]["required"]  # a variable may bring the type mode
    generate = definitions["GenerateSpec"]["properties"]
    generate["dtype"]["anyOf"].append(_list(_WORD))
    generate["data"] |= _either(_names(KINDS), _list(_names(KINDS)))
    del definitions["SketchSpec"]["required"]  # variables may bring those keys too
    del case["required"]  # `use` may bring the name
    case["properties"]["checks"] = {"properties": dict.fromkeys(STAGES, _WORD), "type": "object"}
    case["properties"]["inputs"] = {"additionalProperties": _ref("operand"), "type": "object"}
    expected = _either(_ref("ExpectedSpec"), {"type": "array"}, _TEMPLATE)
    outputs = {"additionalProperties": expected, "type": "object"}
    case["properties"]["expect"] = _either({"enum": ["error"]}, outputs)
    definitions["TensorSpec"]["properties"]["data"] = _names(KINDS)
    for holder in (case, node, manifest):
        holder["properties"]["op"] = _ref("op")
    for name in definitions.keys() - {"ManifestSpec"}:
        definitions[name] = _templated(definitions[name])

    definitions["op"] = _names(operators_of(DRAFT), prefix=r"(tosa\.)?")
    definitions["operand"] = _either(_ref("TensorSpec"), _WORD, {"type": "array"})
    definitions["by_op"] = _by_op(lambda arguments: arguments, DRAFT)
    definitions["NodeSpec"]["allOf"] = [_ref("by_op")]
    for version in VERSIONS:
        records = operators_of(version).items()
        definitions |= {f"op.{version}.{name}": _arguments(record) for name, record in records}
    manifest["properties"]["cases"]["items"] = _ref("CaseSpec")
    manifest |= {
        "if": {"properties": {"spec": {"enum": [DRAFT, float(DRAFT)]}}, "required": ["spec"]},
        "then": _of_version(DRAFT),
        "else": _of_version(DEFAULT_VERSION),
    }
    return _document("tosa-harness manifest", "ManifestSpec", definitions)


def _of_version(version: Version) -> Schema:
    """Hold a manifest's own `op`, its cases and their nodes to the operators of one version."""
    names = _either(_names(operators_of(version), prefix=r"(tosa\.)?"), _TEMPLATE)
    node = {"properties": {"op": names}, **_by_op(lambda arguments: arguments, version)}
    case = {"allOf": [node], "properties": {"graph": {"items": node}}}
    own_graph = _either(*({"required": [key]} for key in ("op", "graph", "sketch", "model")))
    return {"properties": {"op": names, "cases": {"items": case}}} | _by_op(
        lambda arguments: {
            "properties": {"cases": {"items": {"if": own_graph, "else": arguments}}}
        },
        version,
    )


def _templated(schema: Any) -> Any:
    """Loosen a schema so that a template may stand for any value within it."""
    if isinstance(schema, list):
        return [_templated(item) for item in schema]
    if not isinstance(schema, dict):
        return schema

    def loosened(inner: Schema) -> Schema:
        notes = {key: inner[key] for key in ("description",) if key in inner}
        return _either(_templated(inner), _TEMPLATE) | notes

    found = {key: _templated(value) for key, value in schema.items() if key != "properties"}
    if "properties" in schema:
        found["properties"] = {key: loosened(one) for key, one in schema["properties"].items()}
    if "items" in schema:
        found["items"] = loosened(schema["items"])
    if "prefixItems" in found:  # as draft 7 spells it
        found["items"] = found.pop("prefixItems")
    return found


def _by_op(applied: Callable[[Schema], Schema], version: Version) -> Schema:
    """Apply each operator's own schema where the key `op` names it, as `applied` places it."""
    return {
        "allOf": [
            {
                "if": {"properties": {"op": {"enum": [name, name.upper()]}}, "required": ["op"]},
                "then": applied(_ref(f"op.{version}.{name}")),
            }
            for name in operators_of(version)
        ]
    }


def _arguments(record: Operator) -> Schema:
    """Name an operator's operands, attributes and results. A CUSTOM one has its own operands."""
    parts: dict[str, Mapping[str, Schema]] = {
        "inputs": {
            operand.name: _operand(operand) for form in record.forms for operand in form.operands
        },
        "attrs": {name: _attribute(one) for name, one in record.attributes.items()},
        "outputs": {name: {} for form in record.forms for name in form.results},
    }
    if record.is_custom:
        del parts["inputs"], parts["outputs"]
    named = {key: _either(_only({**names, "<<": {}}), _TEMPLATE) for key, names in parts.items()}
    return {"properties": named}


def _operand(operand: Operand) -> Schema:
    return {"items": _ref("operand")} if operand.is_list else _ref("operand")


def _attribute(attribute: Attribute) -> Schema:
    integer = _either({"type": "integer"}, _TEMPLATE)
    kinds: dict[str, Schema] = {
        "bool": {"type": "boolean"},
        "int": integer,
        "ints": _list(integer),
        "enum": _either({"enum": list(attribute.choices)}, _WORD),
        "graph": _ref("RegionSpec"),
    }
    return _either(kinds[attribute.kind], _TEMPLATE) if attribute.kind in kinds else {}


SCHEMAS = {"manifest": manifest_schema, "build": build_schema, "lists": lists_schema}
