"""Everything public is documented, with examples that run as they are printed."""

import doctest
import inspect
import re

import pytest
from scorelens.analysis.meta.deciding import Decision
from scorelens.analysis.meta.learned import Predictor
from scorelens.analysis.registry import ANALYSES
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
# Where the public calls' results are defined. What else has been imported depends on the tests that ran before.
HOMES = tuple(
    f"scorelens.{home}"
    for home in ("analysis.result", "components.report", *(f"analysis.{each.topic}" for each in ANALYSES.values()))
)
RESULTS = {kind.__name__: kind for kind in (Result, *subclasses(Result)) if kind.__module__.startswith(HOMES)}
CLASSES = {**RESULTS, "Study": scorelens.Study, "Predictor": Predictor, "Decision": Decision}
METHODS = {name: method for kind in RESULTS.values() for name, method in methods(kind) if inspect.isfunction(method)}
METHODS |= {"Predictor.save": Predictor.save, "Predictor.decide": Predictor.decide}
PROPERTIES = {
    f"{kind.__name__}.{name}": member
    for kind in CLASSES.values()
    for name, member in vars(kind).items()
    if isinstance(member, property) and not name.startswith("_")
}
DOCUMENTED = {**PUBLIC, **CALLS, **CLASSES, **METHODS, **PROPERTIES}
WITH_EXAMPLES = sorted(name for name, each in DOCUMENTED.items() if ">>>" in (each.__doc__ or ""))


def section(documented, title):
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(documented.__doc__ or ""), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True)).get(title, "")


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


def test_every_call_and_result_has_an_example():
    assert [name for name, each in (CALLS | CLASSES).items() if ">>>" not in section(each, "Examples")] == []


def test_every_call_documents_each_parameter_and_what_it_returns():
    lacking = []
    for name, call in CALLS.items():
        entries = re.findall(r"^(\S.*?)(?: :.*)?$", section(call, "Parameters"), re.MULTILINE)
        described = {word.lstrip("*") for entry in entries for word in entry.split(", ")}
        lacking += [f"{name}({parameter})" for parameter in described ^ set(inspect.signature(call).parameters)]
        if not section(call, "Returns"):
            lacking.append(f"{name}: Returns")
    assert lacking == []


def test_every_method_of_a_result_says_what_it_does():
    assert [name for name, method in METHODS.items() if not inspect.getdoc(method)] == []
