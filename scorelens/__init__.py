"""Find out under which conditions a recognition system fails, and which of its results to distrust."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a checkout the subpackages are top-level folders beside this one.
_checkout = Path(__file__).resolve().parent.parent
if not (_checkout / "scorelens" / "analysis").is_dir():
    __path__.append(str(_checkout))

if TYPE_CHECKING:
    from .accuracy import compare, groups, identify, quality, verify
    from .api import (
        InputError,
        Study,
        fuse,
        goodness_of_fit,
        inspect,
        load,
        meta,
        predict,
        reliability,
        subset,
        tail_sweep,
    )
    from .faces import match, measure
    from .modelling import fit_glmm, mated_pairs, partition_table, propose_model, select_model, side_by_side
    from .reporting import report

__all__ = [
    "InputError",
    "Study",
    "compare",
    "fit_glmm",
    "fuse",
    "goodness_of_fit",
    "groups",
    "identify",
    "inspect",
    "load",
    "match",
    "mated_pairs",
    "measure",
    "meta",
    "partition_table",
    "predict",
    "propose_model",
    "quality",
    "reliability",
    "report",
    "select_model",
    "side_by_side",
    "subset",
    "tail_sweep",
    "verify",
]


def __getattr__(name: str) -> Any:
    # Importing pandas alone takes longer than `scorelens --help` should, and only models need the compiler.
    if name not in __all__:
        raise AttributeError(f"module 'scorelens' has no attribute '{name}'")
    modules = (
        import_module(f".{module}", __name__) for module in ("api", "accuracy", "modelling", "reporting", "faces")
    )
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
