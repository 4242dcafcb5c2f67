"""Exit statuses. Only a failed gate gives 1, so that a script can tell it from any fault."""

GATE_FAILED = 1
BAD_INPUT = 2
CRASHED = 3


class GateFailed(Exception):
    """The gate has been judged and printed, and did not pass."""
