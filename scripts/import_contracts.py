"""Two kinds of contract that import-linter lacks. pyproject.toml registers and uses them."""

import ast
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output


class _ListsProblems(Contract):
    def problems(self, graph: ImportGraph) -> Iterator[str]:
        raise NotImplementedError

    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        problems = list(self.problems(graph))
        return ContractCheck(kept=not problems, metadata={"problems": problems})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for problem in check.metadata["problems"]:
            output.print_error(problem)


class NoCycles(_ListsProblems):
    """No module imports itself through others, even inside a function or under TYPE_CHECKING.

    import-linter's `acyclic_siblings` misses a cycle through a package's `__init__`.
    """

    def problems(self, graph: ImportGraph) -> Iterator[str]:
        imports = {
            module: graph.find_modules_directly_imported_by(module) - {module}
            for module in graph.modules
        }
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            yield " imports ".join(reversed(error.args[1]))


class ExportedNames(_ListsProblems):
    """`importer` takes from `provider` only the names that its public modules list in `__all__`.

    The public modules are the provider's top module, and those directly in `toolkit`.
    """

    importer = fields.StringField()
    provider = fields.StringField()
    toolkit = fields.StringField()

    def problems(self, graph: ImportGraph) -> Iterator[str]:
        public = {self.provider, *graph.find_children(self.toolkit)}
        exported = {(module, name) for module in public for name in import_module(module).__all__}
        for path in sorted(Path(find_spec(self.importer).origin).parent.rglob("*.py")):
            for line, module, name in _imports_in(path):
                if module.partition(".")[0] == self.provider and (module, name) not in exported:
                    yield f"{path}:{line}: {name or 'the module itself'} is no export of {module}"


def _imports_in(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yield the line, module and name of each import. `import module` has an empty name."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            yield from ((node.lineno, node.module or "", alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name, "") for alias in node.names)
