"""The former home of `extensions.py` and `levels.py`, until their users import those."""

from tosa_harness.tosa.extensions import claims_needed, modes_used, within_claims
from tosa_harness.tosa.levels import MAX_RANK_8K, within_level_8k

__all__ = ["MAX_RANK_8K", "claims_needed", "modes_used", "within_claims", "within_level_8k"]
