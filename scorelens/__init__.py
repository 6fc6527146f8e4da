"""Find out under which conditions a recognition system fails, and which of its results to distrust."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

# In a checkout the subpackages are top-level folders beside this one.
_checkout = Path(__file__).resolve().parent.parent
if not (_checkout / "scorelens" / "analysis").is_dir():
    __path__.append(str(_checkout))

from .analysis.defaults import VERSION as __version__  # noqa: E402, F401
from .analysis.registry import ANALYSES  # noqa: E402

if TYPE_CHECKING:  # for editors, which cannot follow `__getattr__`
    from .analysis.comparison.api import *  # noqa: F403
    from .analysis.covariates.api import *  # noqa: F403
    from .analysis.errors import InputError as InputError
    from .analysis.exploration.api import *  # noqa: F403
    from .analysis.fusion.api import *  # noqa: F403
    from .analysis.groups.api import *  # noqa: F403
    from .analysis.meta.api import *  # noqa: F403
    from .analysis.quality.api import *  # noqa: F403
    from .analysis.requirements.api import *  # noqa: F403
    from .analysis.searches.api import *  # noqa: F403
    from .analysis.verification.api import *  # noqa: F403
    from .faces import *  # noqa: F403
    from .from_arrays import Study as Study
    from .reporting import report as report
    from .studies import *  # noqa: F403

# The public names besides those of the analyses.
_OTHERS = {
    "analysis.covariates.api": (
        "false_match_model fit_glmm mated_pairs partition_table propose_model select_model side_by_side"
    ),
    "analysis.errors": "InputError",
    "analysis.exploration.api": "heat_map suspects tabulate",
    "analysis.fusion.api": "fuse",
    "analysis.meta.api": "decide load_predictor reliability tail_fit",
    "analysis.requirements.api": "plan",
    "faces": "match measure",
    "from_arrays": "Study",
    "reporting": "report",
    "studies": "combine load load_example subset",
}
_MODULES = {name: module for module, names in _OTHERS.items() for name in names.split()}
_MODULES |= {name: f"analysis.{analysis.topic}.api" for name, analysis in ANALYSES.items()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    # Importing pandas alone takes longer than `scorelens --help` should, and only models need the compiler.
    if name not in _MODULES:
        raise AttributeError(f"module 'scorelens' has no attribute '{name}'")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
