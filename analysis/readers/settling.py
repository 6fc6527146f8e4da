"""The proposal that can be made only once the files have been read together."""

from collections.abc import Callable

from ..study.assembly.classify import LooksLikeDistance
from ..study.study import Study
from .spec import StudySpec


def settled(spec: StudySpec, load: Callable[[StudySpec], Study]) -> tuple[StudySpec, Study, list[str]]:
    """The study, with "lower is better" chosen for each file whose scores look like distances."""
    remarks: list[str] = []
    while True:
        try:
            return spec, load(spec), remarks
        except LooksLikeDistance as finding:
            scores = (
                file.model_copy(update={"distance": True}) if file.file == finding.file else file
                for file in spec.scores
            )
            spec = spec.model_copy(update={"scores": tuple(scores)})
            remarks.append(
                f"In {finding.file} mated pairs score lower than non-mated ones, so “lower is better” was chosen. "
                "Change it if that is wrong."
            )
