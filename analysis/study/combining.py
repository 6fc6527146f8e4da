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
from .study import Study, check_names


def combine(studies: Mapping[str, Study]) -> Study:
    """One study of them all, with samples and subjects matched by their ids.

    An algorithm takes its study's name, followed by its own where the study has several.
    """
    if not studies:
        raise InputError("Give the studies by name, as in {'A': study_a, 'B': study_b}.")
    subjects = factorize(np.concatenate([study.subjects for study in studies.values()]), sort=True)[1]
    scores, fusions, notes = [], [], [note for study in studies.values() for note in study.notes]
    for name, study in studies.items():
        codes = subjects.get_indexer(pd.Index(study.subjects, dtype="str"))
        names = {old: f"{name} {old}" if len(study.algorithms) > 1 else str(name) for old in study.algorithms}
        for part in study.scores:
            probes, gallery = (Axis(axis.ids, codes[axis.subjects]) for axis in (part.probes, part.gallery))
            scores.append(replace(part, algorithm=names[part.algorithm], probes=probes, gallery=gallery))
        fusions += [names[fusion] for fusion in study.fusions]
    check_names((part.algorithm, part.partition) for part in scores)
    first, *others = studies.values()
    filters = first.filters if all(study.filters == first.filters for study in others) else ()
    for name, study in studies.items():
        if study.filters != filters:
            notes.append(Caveat(f"{name} is the subset where {' and '.join(map(str, study.filters))}"))
    for side in ([part.probes for part in scores], [part.gallery for part in scores]):
        owners = pd.concat(pd.Series(axis.subjects, axis.ids) for axis in side).groupby(level=0).nunique()
        if (owners > 1).any():
            raise InputError(f"The sample '{owners.index[owners > 1][0]}' has different subjects in these studies.")
    samples = Axis.union([axis for part in scores for axis in (part.probes, part.gallery)])
    covariates = Covariates.of(
        {name: study.covariates.per_subject.set_axis(pd.Index(study.subjects)) for name, study in studies.items()},
        {f"the samples of {name}": study.covariates.per_sample for name, study in studies.items()},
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
