"""The former home of the names in `schema.py` and `validation.py`."""

from tosa_harness.cases.schema import ToleranceSpec, element_type
from tosa_harness.cases.validation import Several, as_list, parse
from tosa_harness.cases.validation import StrictModel as Model

__all__ = ["Model", "Several", "ToleranceSpec", "as_list", "element_type", "parse"]
