"""The planted faults, a module for each kind. `tests/causes/fault.py` says how one is written."""

from tests.causes.fault import Fault
from tests.causes.faults import elementwise, failures, layout, rewrites, tensor_ops

FAULTS = {
    fault.name: fault
    for module in (elementwise, tensor_ops, layout, rewrites, failures)
    for fault in vars(module).values()
    if isinstance(fault, Fault)
}
