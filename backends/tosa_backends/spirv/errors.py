"""The exceptions for an invalid SPIR-V module, and for a valid one that misbehaves as it runs.

Reading and verifying raise `InvalidModule`, and the interpreter raises the other two. A valid
module that uses a feature which we lack raises the harness's `Unsupported` instead.
"""


class InvalidModule(ValueError):
    """The module breaks SPIR-V's rules, so it has no meaning."""


class UndefinedBehavior(Exception):
    """A valid module did something to which SPIR-V or Vulkan gives no meaning."""


class StepLimit(UndefinedBehavior):
    """A workgroup ran for so long that it is taken to be in an endless loop."""
