"""Dermoscopy image analysis that supports a decision and never diagnoses."""

from typing import TYPE_CHECKING, Any

from dermapp.errors import DermappError

if TYPE_CHECKING:
    from dermapp.analysis import Analysis, analyze

__all__ = ["Analysis", "DermappError", "analyze"]
__version__ = "0.3.15"


def __getattr__(name: str) -> Any:
    """Import the pipeline on first use, so that `dermapp --help` does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'dermapp' has no attribute {name!r}")
    from dermapp import analysis

    return getattr(analysis, name)
