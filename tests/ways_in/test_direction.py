"""Names that would change the direction of the sentences around them."""

import html
import json
import re
import tomllib

import pandas as pd
import pytest
from scorelens.analysis.study.filters import Filter
from scorelens.analysis.wording import DIRECTION_CONTROLS, isolated

import scorelens

COVARIATE, LEVEL, FILE = "gen\u202eder", "fe\u202bmale\u2067", "scores\u202evsc.csv"


@pytest.fixture(scope="module")
def study_file(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("names")
    (folder / FILE).write_bytes((examples / "matrix.csv").read_bytes())
    samples = pd.read_csv(examples / "samples.csv").rename(columns={"gender": COVARIATE}).replace("female", LEVEL)
    samples.to_csv(folder / "samples.csv", index=False)
    lines = ["[[scores]]", f'file = "{FILE}"', "[[covariates]]", 'file = "samples.csv"']
    (folder / "study.toml").write_text("\n".join(lines), "utf-8")
    return folder / "study.toml"


def is_harmless(text):
    return not DIRECTION_CONTROLS.search(text)


@pytest.mark.parametrize(
    "name", ["מערכת 2", "כהן, דוד", "د. محمد (أ)", "نمی\u200cدانم", "שָׁלוֹם\u200f", "نظام ٣", "👩\u200d🔬", "d′ ≥ 3"]
)
def test_real_names_are_unharmed(name):
    assert isolated(f"{name} verifies 95% of pairs.") == f"{name} verifies 95% of pairs."
    assert isolated(f"\u202b{name}\u202c") == name


@pytest.mark.parametrize("rest", [": 3.2 to 5", " (12 subjects)", " 3.2% of pairs", " = -1", ", 7 pairs"])
def test_a_number_does_not_join_a_right_to_left_name(rest):
    assert isolated(f"נשים{rest}") == isolated(isolated(f"נשים{rest}")) == f"נשים\u200e{rest}"


def test_sentences_figures_and_the_terminal(study, study_file, command):
    result = scorelens.groups(study, COVARIATE, bootstrap=0)
    figure = json.dumps(json.loads(result.figure().to_json()), ensure_ascii=False)
    printed = command("groups", study_file, "--by", COVARIATE, "--bootstrap", 0)
    for text in (" ".join([*result.findings, *result.notes]), figure, result._repr_html_(), printed):
        assert is_harmless(text)
        assert "u202e" in text
    assert is_harmless(command("groups", study_file, "--by", "gender", status=2))
    assert LEVEL in result.table.to_numpy()  # the data keep their names


def test_the_report_which_still_records_the_true_file_name(study):
    page = scorelens.report(study, sections=["data", "accuracy"], groups=[COVARIATE], bootstrap=0).to_html()
    body, figures = page.partition("<script>")[0], re.search(r"const FIGURES = (.*), CONFIG", page)[1]
    assert is_harmless(body + json.dumps(json.loads(figures), ensure_ascii=False))
    recorded = html.unescape(re.findall("<pre>(.*?)</pre>", body, re.DOTALL)[-1])
    assert tomllib.loads(recorded)["scores"][0]["file"] == FILE


def shown(part):
    """All text but what is sent back to the server."""
    if isinstance(part, dict):
        return shown([item for key, item in part.items() if key not in ("value", "id")])
    return " ".join(map(shown, part)) if isinstance(part, list) else str(part)


def test_pages_whose_controls_still_name_the_data(pages):
    pages.handle.add_filter(Filter(column=COVARIATE, test="=", values=(LEVEL, "male")))
    for page, settings in (("data", {}), ("accuracy", {"bootstrap": 0}), ("manage", {})):
        for first_input, output in (("address", "content"), ("address", "navigation"), ("panel-address", "panel")):
            assert is_harmless(shown(pages.call(first_input, page, settings, f"{output}.children"))), (page, output)
    fields = pages.call("filter-column", "data", {}, **{"filter-column": COVARIATE})
    assert {"value": LEVEL, "label": "female"} in fields["filter-fields"]["children"][1]["props"]["data"]
