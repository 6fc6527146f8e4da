"""Values that were probably mistyped. They are named, and never changed."""

import pandas as pd

from ...notes import Caveat
from ...study.covariates import Covariates
from ...wording import counted, listed
from ..read.subjects import Samples

MOST_ODD = 0.05  # of the subjects, that may differ within themselves in a covariate that is really theirs
FEWEST_SUBJECTS = 5


def probable_slips(samples: Samples, covariates: Covariates) -> list[str]:
    notes: list[str] = []
    for name, values in {"subject": samples.subjects.to_series(), **covariates.per_subject}.items():
        notes += _alike(str(name), values)
    for name, values in covariates.per_sample.select_dtypes("category").items():
        notes += _odd_ones_out(str(name), values, samples) or _alike(str(name), values)
    return notes


def _alike(name: str, values: "pd.Series") -> list[str]:
    """Such as l005 and L005, or "male." and "male"."""
    if values.dtype.kind != "O":
        return []
    levels = pd.Series(values.dropna().unique(), dtype="str")
    keys = levels.str.lower().str.replace(r"\s", "", regex=True).str.strip(".,;:!'\"")
    keys = keys.str.replace(r"^0+(\d)", r"\1", regex=True)
    groups = [" and ".join(map(repr, group)) for _, group in levels[keys.duplicated(keep=False)].groupby(keys)]
    statement = f"Probable slips: {name} has {counted(len(groups), 'value')} in two spellings, which count as different"
    return [Caveat(statement, listed(groups, 3))] if groups else []


def _odd_ones_out(name: str, values: "pd.Series", samples: Samples) -> list[str]:
    """A few samples that differ from their subject's others, where all other subjects are of one value each."""
    known = pd.DataFrame({"subject": samples.subject_of, "value": values}).dropna()
    by_subject = known.groupby("subject")["value"]
    subjects, mixed = int((by_subject.size() > 1).sum()), int((by_subject.nunique() > 1).sum())
    if not 0 < mixed <= max(1, MOST_ODD * subjects) or subjects < FEWEST_SUBJECTS:
        return []
    known = known[by_subject.transform("nunique") > 1]
    alike = known.groupby(["subject", "value"], observed=True)["value"].transform("size")
    odd = known[alike == alike.groupby(known["subject"]).transform("min")]
    statement = f"Probable slips: {name} varies within only {counted(mixed, 'subject')}"
    examples = listed((f"'{value}' of {sample}" for sample, value in odd["value"].items()), 3)
    return [Caveat(statement, examples, "It counts as a covariate of the sample, and not of the subject.")]
