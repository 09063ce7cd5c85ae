"""The exceptions for an invalid SPIR-V module, and for a valid one that misbehaves as it runs."""


class InvalidModule(ValueError):
    """The module breaks SPIR-V's rules, so it has no meaning."""


class UndefinedBehavior(Exception):
    """A valid module did something to which SPIR-V or Vulkan gives no meaning."""


class StepLimit(UndefinedBehavior):
    """A workgroup ran for so long that it is taken to be in an endless loop."""
