"""Several studies as one, each an algorithm of it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import factorize
from ..errors import InputError
from ..notes import Caveat
from .covariates import Covariates
from .scores import Axis
from .study import Study


def combine(studies: Mapping[str, Study]) -> Study:
    """Samples and subjects are matched by their ids. Of a study with several algorithms, each keeps its name too."""
    if not isinstance(studies, Mapping) or not studies or not all(isinstance(own, Study) for own in studies.values()):
        raise InputError("Give the studies by name, as in {'A': study_a, 'B': study_b}.")
    subjects = factorize(np.concatenate([study.subjects for study in studies.values()]), sort=True)[1]
    scores, fusions, notes = [], [], [note for study in studies.values() for note in study.notes]
    for name, study in studies.items():
        codes = subjects.get_indexer(pd.Index(study.subjects, dtype="str"))
        names = {own: f"{name} {own}" if len(study.algorithms) > 1 else str(name) for own in study.algorithms}
        for each in study.scores:
            probes, gallery = (Axis(axis.ids, codes[axis.subjects]) for axis in (each.probes, each.gallery))
            scores.append(replace(each, algorithm=names[each.algorithm], probes=probes, gallery=gallery))
        fusions += [names[fusion] for fusion in study.fusions]
    first, *others = studies.values()
    filters = first.filters if all(study.filters == first.filters for study in others) else ()
    for name, study in studies.items():
        if study.filters != filters:
            notes.append(Caveat(f"{name} is the subset where {' and '.join(map(str, study.filters))}"))
    for side in ([each.probes for each in scores], [each.gallery for each in scores]):
        owners = pd.concat(pd.Series(axis.subjects, axis.ids) for axis in side).groupby(level=0).nunique()
        for sample in owners.index[owners > 1]:
            raise InputError(f"The sample '{sample}' has different subjects in these studies.")
    samples = Axis.union([axis for each in scores for axis in (each.probes, each.gallery)])
    covariates = Covariates.of(
        {name: own.covariates.per_subject.set_axis(pd.Index(own.subjects)) for name, own in studies.items()},
        {f"the samples of {name}": own.covariates.per_sample for name, own in studies.items()},
        subjects,
        pd.Index(samples.ids, dtype="str"),
        samples.subjects,
        [join for study in studies.values() for join in study.covariates.joins],
    )
    return replace(
        first,
        name=", ".join(map(str, studies)),
        scores=tuple(scores),
        subjects=subjects.to_numpy(dtype=object),
        covariates=covariates,
        knows_subjects=all(study.knows_subjects for study in studies.values()),
        synthetic=any(study.synthetic for study in studies.values()),
        fusions=tuple(fusions),
        filters=filters,
        origin=None,
        notes=tuple(dict.fromkeys(notes)),
    )
