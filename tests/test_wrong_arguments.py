"""A wrong argument of any public call or method is an InputError that names the cause."""

import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scorelens.analysis.registry import ANALYSES

import scorelens
from scorelens import InputError, Study

FORMULA = "verified ~ same_glasses + probe_focus + gallery_focus + (1|subject)"
MATRIX = np.eye(4) + np.arange(4) / 10
# No argument can take the first. Some can take the others, but none may break on them.
NO_VALUE = object()
ODD_VALUES = ("nonsense", -3, 2.5, np.nan, [], [NO_VALUE], {"x": 1}, np.arange(3), pd.DataFrame({"a": [1, 2]}))
# These stand for a cell's text, which any value has.
LABELS = {"mated_label", "non_mated_label", "attack_label", "missing"}
SHARED_FAULTS = {
    "algorithm": ("matric", "no algorithm 'matric'. Did you mean 'matrix'"),
    "partition": ("Ugly", "no partition 'Ugly'"),
    "bootstrap": (-1, "2 to 100,000 resamples"),
    "seed": (-1, "must not be negative"),
    "confidence": (95, "such as 0.95 or 95%"),
    "fmr": (5, "fraction from 0 to below 1"),
    "tail": (2, "at least 3"),
    "rank": (0, "at least 1"),
}
CALLS = [name for name in scorelens.__all__ if inspect.isfunction(getattr(scorelens, name))]
METHODS = [
    *(f"Study.{name}" for name in ("from_matrix", "from_scores", "from_embeddings")),
    *(f"fit.{name}" for name in ("means", "strata", "contour", "curve", "what_if")),
    *(f"{name}.figure" for name in ("rates", "ranks", "groups", "means", "effects", "checks", "reliability")),
    *("rates.save", "rates.as_file", "evaluated.deciding_at", "predictor.save", "alone.decide", "selection.with_terms"),
]


@pytest.fixture(scope="module")
def example():
    return scorelens.load_example()


@pytest.fixture(scope="module")
def good(example, tmp_path_factory):
    """Each call and method by its name, with arguments on which it works."""
    photographs, random = tmp_path_factory.mktemp("photographs"), np.random.default_rng(0)
    for number in range(8):
        (folder := photographs / f"s{number // 2}").mkdir(exist_ok=True)
        Image.fromarray(random.integers(256, size=(32, 32), dtype="uint8")).save(folder / f"{number}.png")
    pairs = scorelens.mated_pairs(example, fmr=0.01)[
        ["verified", "subject", "same_glasses", "probe_focus", "gallery_focus"]
    ]
    both, fit = scorelens.load_example("two_algorithms"), scorelens.fit_glmm(FORMULA, pairs)
    evaluated = scorelens.meta(scorelens.load_example("orl"), algorithm="LRPCA")
    alone, saved = scorelens.meta(example, non_mated_share=0.5).predictor, photographs.parent / "predictor.json"
    alone.save(saved)
    search = {"scores": random.normal(20, 6, 40), "gallery_ids": range(40)}
    owners = {
        "": scorelens,
        "Study": Study,
        "fit": fit,
        "rates": scorelens.verify(example),
        "ranks": scorelens.identify(example, without_mates=True),
        "groups": scorelens.groups(example, "gender", bootstrap=0),
        "means": fit.means("same_glasses", bootstrap=0),
        "effects": fit.random_effects(),
        "checks": fit.diagnostics(),
        "selection": scorelens.select_model(pairs),
        "evaluated": evaluated,
        "predictor": evaluated.predictor,
        "alone": alone,
        "reliability": scorelens.reliability(evaluated),
    }
    special = {
        "check": {"max_fmr": 0.01, "max_fnmr": 0.3},
        "combine": {"studies": {"A": example}},
        "compare": {"study": both},
        "conditions": {"study": both, "by": "gender"},
        "false_match_model": {"formula": "matched ~ same_gender"},
        "decide": search,
        "alone.decide": search,
        "load_predictor": {"path": saved},
        "fit_glmm": {"formula": FORMULA, "data": pairs},
        "fuse": {"study": both, "weights": "equal"},
        "fusion": {"study": both, "weights": "equal"},
        "load": {"scores": MATRIX},
        "match": {"images": photographs, "out": "study", "matchers": "pca"},
        "measure": {"images": photographs},
        "model": {"formula": FORMULA},
        "partition_table": {"partition_by": "matrix"},
        "plan": {"limit": 0.05, "expected": 0.02},
        "reliability": {"result": evaluated},
        "report": {"sections": "data"},
        "side_by_side": {"fits": {"A": fit, "B": fit}},
        "subset": {"where": "gender=male"},
        "tabulate": {"covariate": "gender"},
        "tail_fit": {"probes": "S01_3"},
        "Study.from_matrix": {"array": MATRIX, "probe_subjects": list("abcd"), "gallery_subjects": list("abcd")},
        "Study.from_scores": {"mated": [3, 4], "non_mated": [1, 2]},
        "Study.from_embeddings": {"vectors": MATRIX, "subjects": list("aabb")},
        "fit.means": {"factor": "same_glasses"},
        "fit.contour": {"covariate": "focus"},
        "fit.curve": {"covariate": "probe_focus"},
        "fit.what_if": {"values": {"probe_focus": 0.5}},
        "rates.save": {"path": "rates.csv"},
        "rates.as_file": {"suffix": ".csv"},
        "evaluated.deciding_at": {"decision": 1},
        "predictor.save": {"path": "predictor.json"},
        "selection.with_terms": {"terms": ["same_glasses"]},
    }
    usual = {"study": example, "pairs": pairs, "bootstrap": 0, "workers": 1}

    def call_of(name):
        owner, _, attribute = name.rpartition(".")
        call = getattr(owners[owner], attribute)
        parameters = inspect.signature(call).parameters
        return call, {key: value for key, value in usual.items() if key in parameters} | special.get(name, {})

    return call_of


def outcome(call, arguments):
    try:
        call(**arguments)
    except InputError:
        return "refused"
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:100]
    return "accepted"


def faults(good, name, values, allowed, tmp_path, monkeypatch):
    """What comes of each value in the place of each argument, where that is not allowed."""
    call, arguments = good(name)
    named = [each.name for each in inspect.signature(call).parameters.values() if each.kind != each.VAR_KEYWORD]
    changes = [{key: value} for key in named if key not in LABELS for value in values]
    outcomes = []
    for number, change in enumerate([{}, *changes]):
        (folder := tmp_path / str(number)).mkdir()
        monkeypatch.chdir(folder)
        outcomes.append(outcome(call, arguments | change))
    assert outcomes[0] == "accepted"
    ends = zip(changes, outcomes[1:], strict=True)
    return "\n".join(f"{change!r:.40} {end}" for change, end in ends if end not in allowed)


@pytest.mark.parametrize("name", [*CALLS, *METHODS])
def test_every_argument_refuses_what_is_of_no_use(good, name, tmp_path, monkeypatch):
    assert faults(good, name, [NO_VALUE], ["refused"], tmp_path, monkeypatch) == ""


@pytest.mark.parametrize("name", [*CALLS, *METHODS])
def test_no_argument_breaks_on_an_odd_value(good, name, tmp_path, monkeypatch):
    assert faults(good, name, ODD_VALUES, ["refused", "accepted"], tmp_path, monkeypatch) == ""


@pytest.mark.parametrize(
    "name", [name for name in CALLS if "study" in inspect.signature(getattr(scorelens, name)).parameters]
)
@pytest.mark.parametrize("given", ["scores.csv", Path("study.toml"), pd.DataFrame(MATRIX), None], ids=type)
def test_a_file_or_a_table_is_no_study(good, name, given):
    call, arguments = good(name)
    with pytest.raises(InputError, match=f"study takes a study, as load gives it, and not a {type(given).__name__}"):
        call(**arguments | {"study": given})


@pytest.mark.parametrize("name", ANALYSES)
def test_a_shared_setting_names_its_fault_in_every_analysis(good, name):
    call, arguments = good(name)
    for setting in SHARED_FAULTS.keys() & ANALYSES[name].settings.model_fields.keys():
        value, cause = SHARED_FAULTS[setting]
        with pytest.raises(InputError, match=cause) as refused:
            call(**arguments | {setting: value})
        assert refused.value.setting == setting


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("meta", {"distribution": "weibul"}, "Did you mean 'weibull'"),
        ("meta", {"rank": 40}, "rank 40 leaves no tail"),
        ("meta", {"cohorts": True}, "has only 40"),
        ("predict", {"predictor": "absent.json"}, "absent.json cannot be read"),
        ("predict", {"predictor": 3}, "takes what meta learned"),
        ("tail_fit", {"probes": "S01_9"}, "no probe 'S01_9'"),
        ("tail_fit", {"probes": []}, "at least one probe"),
        ("reliability", {"result": "meta"}, "what meta gives"),
        ("fuse", {"algorithms": ["matrix", "pair"]}, "Did you mean 'pairs'"),
        ("fusion", {"rule": "sum"}, "no fusion rule 'sum'"),
        ("tabulate", {"by": "glases"}, "Did you mean 'glasses'"),
        ("subset", {"where": "gender"}, "is no condition"),
        ("subset", {"where": "height>2"}, "height"),
        ("combine", {"studies": {}}, "Give the studies by name"),
        ("load", {"scores": "absent.csv"}, "absent.csv"),
        ("load", {"file_options": {"a.csv": "side"}}, "a dict of keys"),
        ("load_example", {"name": "faces"}, "no example 'faces'"),
        ("report", {"sections": "acuracy"}, "Did you mean 'accuracy'"),
        ("report", {"fmrr": 0.1}, "Did you mean 'fmr'"),
        ("match", {"matchers": "lda"}, "no matcher 'lda'"),
        ("match", {"training_share": 50}, "between 0 and 1"),
        ("Study.from_matrix", {"probe_subjects": "abcd"}, "probe_subjects takes a sequence"),
        ("Study.from_matrix", {"array": [1, 2]}, "must be a matrix"),
        ("rates.save", {"path": "rates.docx"}, "rates.docx does not"),
        ("rates.as_file", {"suffix": "csv"}, "Did you mean '.csv'"),
        ("reliability.figure", {"referral": "no"}, "True or False"),
    ],
)
def test_the_message_names_the_cause(good, name, change, cause):
    call, arguments = good(name)
    with pytest.raises(InputError, match=cause):
        call(**arguments | change)
