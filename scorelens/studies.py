"""The Python calls that load a study, combine studies or keep a part of one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from .analysis import loading
from .analysis.declaring import as_tuple
from .analysis.demo.definition import DATA
from .analysis.errors import check_type, unknown
from .analysis.reading.spec import Diagonal, Join, Options, Orientation
from .analysis.study import combining, subsets
from .analysis.study.embeddings import Metric
from .analysis.study.filters import Filter
from .analysis.study.study import Study as BareStudy
from .analysis.study.study import check_study
from .analysis.study_file import SPEC_FILE
from .from_arrays import Column, Study, as_public

Several = str | float | Sequence[str | float]


def load(
    scores: loading.Inputs,
    covariates: loading.Inputs | None = None,
    *,
    labels: loading.Inputs | None = None,
    probe_column: Column | Sequence[Column] | None = None,
    gallery_column: Column | Sequence[Column] | None = None,
    score_column: Column | Sequence[Column] | None = None,
    label_column: Column | None = None,
    mated_label: Several | None = None,
    non_mated_label: Several | None = None,
    attack_label: Several | None = None,
    feature_columns: str | Sequence[Column] | None = None,
    metric: Metric | None = None,
    id_column: Column | None = None,
    subject_column: Column | None = None,
    join: Join | None = None,
    subject_pattern: str | None = None,
    probes: Orientation | None = None,
    distance: bool | None = None,
    diagonal: Diagonal | None = None,
    all_mated: bool | None = None,
    accept_equal: bool | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    comments: bool | None = None,
    missing: Several | None = None,
    file_options: Mapping[str, Mapping[str, Any]] | None = None,
    where: str | Sequence[str] = (),
) -> Study:
    """Read a study.toml, or scores with their labels and covariates.

    A keyword that is left out is detected. What was only assumed is in the study's `assumptions`, and where two
    readings are plausible an `InputError` names the keyword that decides. A column is given by its name, or by its
    number from 1. docs/input.md has the formats.

    Parameters
    ----------
    scores : path, pandas.DataFrame or array, or a list or a dict of them
        Matrices, lists of pairs or embeddings, or one study.toml. A dict's keys name the algorithms.
    covariates : path or pandas.DataFrame, or a list of them, optional
        Tables with a row for each sample or each subject.
    labels : path, pandas.DataFrame or array, or a list of them, optional
        A mask, a trials key or a list of true pairs.
    probe_column, gallery_column : column or sequence of columns, optional
        The ids in a list of pairs. Several columns make one id together.
    score_column : column or sequence of columns, optional
        The scores in a list of pairs. Each column is an algorithm.
    label_column : column, optional
        The column that says which pairs are mated.
    mated_label, non_mated_label, attack_label : value or sequence of values, optional
        What that column has for each kind of pair.
    feature_columns : str or sequence of columns, optional
        The columns of embeddings, such as "2-129".
    metric : {"cosine", "euclidean"}, optional
        The files hold embeddings, to be compared in this way.
    id_column, subject_column : column, optional
        The samples' ids, and their subjects, in a table of covariates or embeddings.
    join : {"id", "stem", "position", "row_number"}, optional
        How the tables' rows are matched with the samples.
    subject_pattern : str, optional
        A regular expression that finds the subject in an id.
    probes : {"rows", "columns"}, optional
        Where a matrix has its probes.
    distance : bool, optional
        Whether lower scores are more alike. By default the mated pairs show it.
    diagonal : {"self", "mated", "none"}, optional
        Whether equal ids on both sides are a sample with itself, or two samples of one subject.
        With "none", a matrix without ids holds new searches, whose mates are unknown.
    all_mated : bool, optional
        Whether every probe of a candidate list has a mate in the gallery.
    accept_equal : bool, optional
        Whether a score that equals a given threshold is accepted.
    header : bool, optional
        Whether the scores' first row names their columns.
    encoding : str, optional
        That of text which is not UTF-8, such as "windows-1251".
    comments : bool, optional
        Whether a line that starts with # is a comment.
    missing : value or sequence of values, optional
        Further spellings of a missing value or a failed score.
    file_options : dict, optional
        Keys of a study.toml for single files, as in `{"ages.csv": {"side": "probes"}}`.
    where : str or sequence of str
        Conditions that keep a part of the study, as for `subset`.

    Returns
    -------
    Study

    Examples
    --------
    >>> import pandas as pd
    >>> pairs = pd.DataFrame(
    ...     {"probe": ["a_1", "a_1", "b_1", "b_1"], "gallery": ["a_2", "b_2"] * 2, "score": [0.9, 0.2, 0.3, 0.8]}
    ... )
    >>> study = scorelens.load({"mine": pairs}, subject_pattern="^[a-z]+")
    >>> scorelens.inspect(study).table[["algorithm", "mated", "non_mated"]]
      algorithm  mated  non_mated
    0      mine      2          2
    """
    given = locals()
    options = Options.checked("the options", **{key: given[key] for key in Options.model_fields})
    check_type("file_options", file_options, Mapping | None, "a dict of keys by the files' names")
    for name, keys in (file_options or {}).items():
        check_type(f"file_options['{name}']", keys, Mapping, "a dict of keys")
    files: Any = {"scores": scores, "labels": labels, "covariates": covariates}
    return as_public(loading.load(files, options, file_options or {}, _filters(where)))


def combine(studies: Mapping[str, BareStudy]) -> Study:
    """Make one study of several, each as an algorithm. Samples and subjects are matched by their ids.

    Parameters
    ----------
    studies : dict of Study
        By the names that their algorithms are to have. Where one has several, that name goes before each.

    Returns
    -------
    Study

    Examples
    --------
    >>> scorelens.combine({"old": scorelens.load_example(), "new": scorelens.load_example()}).algorithms
    ['old', 'new']
    """
    check_type("studies", studies, Mapping, "a dict of studies by their names")
    for study in studies.values():
        check_study(study)
    return as_public(combining.combine(studies))


def subset(study: BareStudy, where: str | Sequence[str]) -> Study:
    """Keep the part of a study that meets some conditions. Every result of it says that it is a subset.

    Parameters
    ----------
    study : Study
    where : str or sequence of str
        Conditions that must all hold, such as "gender=f", "probe_pose!=profile,side" or "age>=30".

    Returns
    -------
    Study

    Examples
    --------
    >>> len(scorelens.subset(scorelens.load_example(), "gender=female").subjects)
    16
    """
    check_study(study)
    return as_public(subsets.subset(study, _filters(where)))


def _filters(where: str | Sequence[str]) -> list[Filter]:
    return [Filter.parse(str(text)) for text in as_tuple(where)]


def load_example(name: Literal["matrix", "two_algorithms", "searches", "orl"] = "matrix") -> Study:
    """Load a small study that comes with scorelens.

    Parameters
    ----------
    name : {"matrix", "two_algorithms", "searches", "orl"}
        The first three are synthetic, and "searches" has enough wrong top matches to learn a predictor. "orl" has
        two classic matchers' scores on the AT&T faces.

    Returns
    -------
    Study

    Examples
    --------
    >>> scorelens.load_example("orl").algorithms
    ['PCA', 'LRPCA']
    """
    files = {
        "matrix": ["matrix.csv", "samples.csv"],
        "two_algorithms": ["matrix.csv", "pairs.csv", "samples.csv"],
        "searches": ["searches.csv", "search-covariates.csv"],
    }
    if not isinstance(name, str) or name not in (*files, "orl"):
        raise unknown("example", name, [*files, "orl"])
    if name == "orl":
        return load(DATA / name / SPEC_FILE)
    *scores, samples = (DATA / "examples" / file for file in files[name])
    study = load(scores, samples, probes="rows")
    assert study.origin
    spec, folder = study.origin
    return replace(study, synthetic=True, origin=(spec.changed(synthetic=True), folder))
