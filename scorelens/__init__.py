"""Find out under which conditions a recognition system fails, and which of its results to distrust."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a checkout the subpackages are top-level folders beside this one.
_checkout = Path(__file__).resolve().parent.parent
if not (_checkout / "scorelens" / "analysis").is_dir():
    __path__.append(str(_checkout))

from .analysis.defaults import VERSION as __version__  # noqa: E402, F401

if TYPE_CHECKING:
    from .accuracy import compare, conditions, groups, identify, quality, verify
    from .analysis.errors import InputError
    from .faces import match, measure
    from .failures import fuse, goodness_of_fit, meta, predict, reliability, tail_sweep
    from .modelling import fit_glmm, mated_pairs, partition_table, propose_model, select_model, side_by_side
    from .reporting import report
    from .studies import Study, combine, inspect, load, subset

_NAMES = {
    "accuracy": "compare conditions groups identify quality verify",
    "analysis.errors": "InputError",
    "faces": "match measure",
    "failures": "fuse goodness_of_fit meta predict reliability tail_sweep",
    "modelling": "fit_glmm mated_pairs partition_table propose_model select_model side_by_side",
    "reporting": "report",
    "studies": "Study combine inspect load subset",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

__all__ = [
    "InputError",
    "Study",
    "combine",
    "compare",
    "conditions",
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
    if name not in _MODULES:
        raise AttributeError(f"module 'scorelens' has no attribute '{name}'")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
