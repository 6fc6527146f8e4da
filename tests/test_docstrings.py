"""Everything public is documented, with examples that run as they are printed."""

import doctest
import inspect

import pytest
from scorelens.analysis.meta.learned import Predictor
from scorelens.analysis.result import Result

import scorelens


def subclasses(kind):
    for subclass in kind.__subclasses__():
        yield subclass
        yield from subclasses(subclass)


def methods(kind):
    """The public methods that a class defines itself."""
    for name in vars(kind):
        if not name.startswith("_") and inspect.isroutine(method := getattr(kind, name)):
            yield f"{kind.__name__}.{name}", method


PUBLIC = {name: getattr(scorelens, name) for name in scorelens.__all__}
CALLS = {name: call for name, call in PUBLIC.items() if inspect.isfunction(call)} | dict(methods(scorelens.Study))
RESULTS = {kind.__name__: kind for kind in (Result, *subclasses(Result)) if kind.__module__.startswith("scorelens.")}
CLASSES = {**RESULTS, "Study": scorelens.Study, "Predictor": Predictor}
METHODS = {name: method for kind in RESULTS.values() for name, method in methods(kind)}
METHODS["Predictor.save"] = Predictor.save
PROPERTIES = {
    f"{kind.__name__}.{name}": member
    for kind in CLASSES.values()
    for name, member in vars(kind).items()
    if isinstance(member, property) and not name.startswith("_")
}
DOCUMENTED = {**PUBLIC, **CALLS, **CLASSES, **METHODS, **PROPERTIES}
WITH_EXAMPLES = sorted(name for name, each in DOCUMENTED.items() if ">>>" in (each.__doc__ or ""))


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_run_and_print_what_is_shown(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest(DOCUMENTED[name].__doc__, {"scorelens": scorelens}, name, None, 0)
    report, runner = (
        [],
        doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS),
    )
    failed, attempted = runner.run(test, out=report.append)
    assert attempted
    assert not failed, "".join(report)
