"""Whether scores are searches of a gallery, as ranks and failure prediction need."""

from collections.abc import Sequence

from ..errors import Lacking, Undecided
from ..study.scores import Scores, no_mated_pairs
from ..study.study import Study
from ..wording import counted

REPEATED_SHARE = 0.05


def is_searchable(study: Study, partitions: Sequence[Scores]) -> bool:
    return study.knows_subjects and not any(map(_why_no_search, partitions))


def _why_no_search(scores: Scores) -> str | None:
    if not scores.is_search:
        return (
            f"{scores.label} is a list of trials and not a search: a typical probe was compared with only "
            f"{scores.candidates_per_probe} of the gallery's {len(scores.gallery_subjects):,} candidates. "
            "Ranks and failure prediction need each probe's scores against the gallery."
        )
    if scores.repeats > REPEATED_SHARE * len(scores.values):
        return (
            f"{scores.label} lists {counted(scores.repeats, 'pair')} again, so one id seems to stand for several "
            "samples. A search needs each probe to have an id of its own."
        )
    return None


def searchable(study: Study, algorithm: str | None, partition: str | None) -> dict[str, list[Scores]]:
    study.require_ids("A search")
    chosen = study.select(algorithm, partition)
    for reason in (_why_no_search(scores) for partitions in chosen.values() for scores in partitions):
        if reason:
            raise Lacking(reason)
    study.require_subjects("A search")
    for question in (scores.search_question for partitions in chosen.values() for scores in partitions):
        if question:
            raise Undecided(question)
    return chosen


def with_truth(study: Study, algorithm: str | None, partition: str | None) -> dict[str, list[Scores]]:
    chosen = searchable(study, algorithm, partition)
    for partitions in chosen.values():
        if not any(scores.has_mate.any() for scores in partitions):
            raise Lacking(no_mated_pairs(partitions[0]))
    return chosen
