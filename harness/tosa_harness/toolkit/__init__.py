"""The parts of the harness that a backend may use, beyond the names in `tosa_harness` itself.

Each module here gathers the public names for one topic in its `__all__`. Those names are a promise
to the authors of backends; the modules that define them may move. The backends in `tosa_backends`
keep to the same names, and an import contract checks that they do. The toolkit may import `cases`,
`formats`, `tosa` and the other layers that docs/design/architecture.md lists below it, but exports
nothing that judges a result.

Start with `graphs`, which has the types that `Backend.run` receives. The topics are separate
modules so that a backend pays only for the imports that it uses. docs/reference/toolkit.md
describes each name.
"""
