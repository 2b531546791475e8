"""Says the same in fewer tokens. Transforms propose changes, and the invariants judge them."""

from contextcap.shrink.compress.engine import InvariantBroken, compress, verify
from contextcap.shrink.compress.levels import LEVELS

__all__ = ["LEVELS", "InvariantBroken", "compress", "verify"]
