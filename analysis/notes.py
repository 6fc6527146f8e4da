"""What a study's results must say about how its files were read."""

from typing import Self


class Caveat(str):
    """A sentence on a loss or a doubt in the input, which every result repeats among its notes.

    `examples` may name samples or subjects. A report names neither, and so takes the `statement` alone.
    """

    statement: str
    examples: str
    advice: str

    def __new__(cls, statement: str, examples: str = "", advice: str = "") -> Self:
        caveat = super().__new__(cls, f"{statement}{f' ({examples})' if examples else ''}. {advice}".strip())
        caveat.statement, caveat.examples, caveat.advice = statement, examples, advice
        return caveat

    def __getnewargs__(self) -> tuple[str, str, str]:  # type: ignore[override]
        return self.statement, self.examples, self.advice

    @property
    def anonymous(self) -> "Caveat":
        """The same without its examples."""
        return type(self)(self.statement, "", self.advice)


class Assumption(Caveat):
    """A convention that was taken for granted, which ends with the option that overrules it."""
