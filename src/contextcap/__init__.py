"""A quality gate for the context that AI coding agents load from a repository."""

__version__ = "0.2.0"

# No name here may be that of a subpackage: importing the subpackage would replace it.
__all__ = [
    "ContextcapError",
    "RunError",
    "UsageError",
    "baseline",
    "check",
    "check_compliance",
    "classify",
    "compress",
    "effective_config",
    "extract",
    "fit",
    "measure_agents",
    "measure_mvtt",
    "report",
    "startup_history",
    "trace",
    "usage",
    "why",
]

TYPE_CHECKING = False  # Importing typing costs a cached run a tenth of its time.
if TYPE_CHECKING:
    from contextcap.api import (
        baseline,
        check,
        check_compliance,
        classify,
        compress,
        effective_config,
        extract,
        fit,
        measure_agents,
        measure_mvtt,
        report,
        startup_history,
        trace,
        usage,
        why,
    )
    from contextcap.errors import ContextcapError, RunError, UsageError
else:

    def __getattr__(name: str) -> object:
        """Imports the api on first use, so that a hook never pays for it."""
        if name not in __all__:
            raise AttributeError(f"module 'contextcap' has no attribute {name!r}")
        from contextcap import api, errors

        if hasattr(errors, name):
            return getattr(errors, name)
        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted([*globals(), *__all__])
