"""A draft as the Files page sees it: how far it can be read, and what is still to be answered."""

from dataclasses import dataclass

from ....analysis.faces.album import holds_photographs
from ....analysis.lazy import cached_property
from ....analysis.reading.detect.decisions import Question
from ....analysis.reading.detect.parts import UnusedPart, expanded
from ....analysis.study.study import Study
from ....analysis.study_file import StudySpec
from ....server.loading import Attempt
from ....server.open_study import OpenStudy


@dataclass(frozen=True, eq=False)
class Draft:
    handle: OpenStudy
    spec: StudySpec  # as the user has it
    proposed: StudySpec  # with the answer to each question that has a likely one, which saving accepts
    attempt: Attempt  # at reading that
    questions: list[Question]

    @classmethod
    def of(cls, handle: OpenStudy) -> "Draft":
        spec = proposed = expanded(handle.draft, handle.reader)
        questions: list[Question] = []
        while isinstance(question := (attempt := handle.attempt(proposed)).outcome, Question):
            questions.append(question)
            if not question.proposed:
                break
            proposed = proposed.with_keys(question.place, question.answers[question.proposed])
        return cls(handle, spec, proposed, attempt, [*questions, *attempt.doubts])

    @cached_property
    def missing(self) -> list[str]:
        return self.handle.missing(self.spec)

    @cached_property
    def unused_files(self) -> list[str]:
        return sorted(set(self.handle.stored_files) - set(self.spec.file_names))

    @cached_property
    def unused(self) -> dict[str, UnusedPart]:
        """The files and the parts of files that nothing reads. A zip of photographs can be given no role."""
        files = self.handle.files
        whole = {name: UnusedPart(name, None, not holds_photographs(files / name)) for name in self.unused_files}
        return self.attempt.unused | whole

    @property
    def is_answered(self) -> bool:
        is_pressing = any(question.is_pressing for question in self.questions)
        return isinstance(self.attempt.outcome, Study) and not is_pressing and not self.handle.waiting
