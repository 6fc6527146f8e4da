"""The formula language. Text is parsed against this grammar, and nothing in it is ever evaluated.

formula  = response "~" part {"+" part}
response = name ["/" name] | "cbind(" events "," name "-" events ")"
part     = "(" "1" "|" group ({"+" group} | {"/" group}) ")" | "1" | crossed
group    = name {":" name}
crossed  = joined {("*" | "/") joined}
joined   = atom {":" atom}
atom     = name | "factor(" name ")" | "poly(" name {"," name} "," degree ")" | "(" crossed {"+" crossed} ")"
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

from ..errors import InputError

MAX_LENGTH = 10_000
MAX_TERMS = 500
MAX_NESTING = 10
MAX_DEGREE = 6
MAX_POLY_COLUMNS = 3

PLAIN_NAME = r"[^\W\d][\w.]*"
TOKEN = re.compile(rf"`[^`]+`|{PLAIN_NAME}|\d+|\S")
FACTOR_CALLS = ("factor", "as.factor", "C")  # R's and patsy's
GRAMMAR_HINT = "A formula holds only column names, +, *, :, /, factor(x), poly(x, 2) and (1|group)."

Item = TypeVar("Item")


def quote(name: str) -> str:
    return name if re.fullmatch(PLAIN_NAME, name) else f"`{name}`"


@dataclass(frozen=True)
class Variable:
    """A column, or with a degree an orthogonal polynomial in one or more columns."""

    columns: tuple[str, ...]
    degree: int | None = None
    as_factor: bool = False  # whether its numbers name levels

    def __str__(self) -> str:
        names = ", ".join(map(quote, self.columns))
        if self.as_factor:
            return f"factor({names})"
        return names if self.degree is None else f"poly({names}, {self.degree})"


@dataclass(frozen=True)
class Term:
    """A main effect, or an interaction of several variables."""

    variables: tuple[Variable, ...]

    @classmethod
    def of(cls, *columns: str, degree: int | None = None) -> "Term":
        """The main effect of a column or, with a degree, a surface in several."""
        return cls((Variable(columns, degree),))

    def __str__(self) -> str:
        return ":".join(map(str, self.variables))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column for variable in self.variables for column in variable.columns)


@dataclass(frozen=True)
class RandomTerm:
    """Groupings whose effects share one variance. A grouping has one effect per combination of its columns."""

    groupings: tuple[tuple[str, ...], ...]

    @property
    def name(self) -> str:
        return " + ".join(":".join(map(quote, grouping)) for grouping in self.groupings)

    def __str__(self) -> str:
        return f"(1|{self.name})"


@dataclass(frozen=True)
class Formula:
    events: str
    trials: str | None
    terms: tuple[Term, ...]
    random: tuple[RandomTerm, ...]
    # Whether its terms were chosen on the data that it is for. Its fit then says so.
    is_selected: bool = False

    def __repr__(self) -> str:
        return f"<Formula {self}>"

    def __str__(self) -> str:
        response = quote(self.events) + (f"/{quote(self.trials)}" if self.trials else "")
        return f"{response} ~ {' + '.join(map(str, [*self.terms, *self.random])) or '1'}"

    @property
    def fixed_columns(self) -> list[str]:
        return list(dict.fromkeys(column for term in self.terms for column in term.columns))

    @property
    def variables(self) -> set[Variable]:
        return {variable for term in self.terms for variable in term.variables}

    @property
    def curved_columns(self) -> set[str]:
        return {name for variable in self.variables if variable.degree for name in variable.columns}

    @property
    def columns_as_factors(self) -> set[str]:
        return {variable.columns[0] for variable in self.variables if variable.as_factor}

    @property
    def groupings(self) -> list[tuple[str, ...]]:
        return [grouping for term in self.random for grouping in term.groupings]


def parse(text: str) -> Formula:
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has {len(text):,} characters. The limit is {MAX_LENGTH:,}.")
    if "~" not in text:
        raise InputError("The formula needs a response and a '~', as in: verified ~ gender + (1|subject)")
    return _Parser(text).formula()


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = list(TOKEN.finditer(text))
        self.position = 0
        self.nesting = 0
        self.random: list[RandomTerm] = []
        self.order_seen: dict[Variable, int] = {}

    def formula(self) -> Formula:
        events, trials = self.response()
        self.expect("~")
        terms = _distinct(term for part in self.separated(self.part, "+") for term in part)
        if self.peek():
            raise self.unexpected()
        formula = Formula(
            events, trials, tuple(sorted(terms, key=lambda term: len(term.variables))), tuple(self.random)
        )
        if events in formula.fixed_columns:
            raise InputError(f"'{events}' is the response, so it cannot also stand after the '~'.")
        if len({frozenset(grouping) for grouping in formula.groupings}) < len(formula.groupings):
            raise InputError("The formula gives the same grouping two random effects. Keep one of them.")
        plain = {name for variable in formula.variables if not variable.as_factor for name in variable.columns}
        if both := sorted(plain & formula.columns_as_factors):
            raise InputError(f"The formula has '{both[0]}' both in factor() and outside it. Write it one way.")
        return formula

    def response(self) -> tuple[str, str | None]:
        """The column of successes, and that of trials if there is one."""
        if not self.accept("cbind", "("):
            return self.name(), self.name() if self.accept("/") else None
        events = self.name()
        self.expect(",")
        other = self.name()
        if not (self.accept("-") and self.name() == events):
            raise InputError(
                f"For counts, add a column of trials, {events} + {other}, and write {quote(events)}/trials ~ … "
                f"or cbind({quote(events)}, trials - {quote(events)}) ~ …"
            )
        self.expect(")")
        return events, other

    def part(self) -> list[Term]:
        if self.accept("(", "1", "|"):
            self.random += self.random_terms()
            self.expect(")")
            return []
        return [] if self.accept("1") else self.crossed()

    def random_terms(self) -> list[RandomTerm]:
        """As in lme4, (1|a/b) is (1|a) + (1|a:b)."""
        groupings = self.separated(self.group, "/")
        if len(groupings) > 1:
            return [RandomTerm((grouping,)) for grouping in accumulate(groupings)]
        while self.accept("+"):
            groupings.append(self.group())
        return [RandomTerm(tuple(groupings))]

    def group(self) -> tuple[str, ...]:
        return tuple(self.separated(self.name, ":"))

    def crossed(self) -> list[Term]:
        """As in R, a*b is a + b + a:b, and a/b is a + a:b."""
        terms = self.joined()
        while self.peek() in ("*", "/"):
            if self.accept("/"):
                outer = Term(tuple(variable for term in terms for variable in term.variables))
                terms = _distinct([*terms, *self.interactions([outer], self.joined())])
            else:
                self.expect("*")
                others = self.joined()
                terms = _distinct([*terms, *others, *self.interactions(terms, others)])
        return terms

    def joined(self) -> list[Term]:
        terms = self.atom()
        while self.accept(":"):
            terms = self.interactions(terms, self.atom())
        return terms

    def interactions(self, left: list[Term], right: list[Term]) -> list[Term]:
        # As in R, an interaction lists its variables in the order in which the formula first names them.
        return _distinct(
            Term(tuple(sorted({*one.variables, *other.variables}, key=self.order_seen.__getitem__)))
            for one in left
            for other in right
        )

    def atom(self) -> list[Term]:
        if self.accept("("):
            self.nesting += 1
            if self.nesting > MAX_NESTING:
                raise InputError(f"The formula nests brackets more than {MAX_NESTING} deep.")
            terms = _distinct(term for part in self.separated(self.crossed, "+") for term in part)
            self.expect(")")
            self.nesting -= 1
            return terms
        variable = self.variable()
        self.order_seen.setdefault(variable, len(self.order_seen))
        return [Term((variable,))]

    def variable(self) -> Variable:
        if self.accept("poly", "("):
            return self.polynomial()
        if not any(self.accept(call, "(") for call in FACTOR_CALLS):
            return Variable((self.name(),))
        name = self.name()
        self.expect(")")
        return Variable((name,), as_factor=True)

    def polynomial(self) -> Variable:
        columns = [self.name()]
        while self.accept(",") and not self.peek().isdecimal():
            columns.append(self.name())
        degree = self.peek()
        if degree not in map(str, range(1, MAX_DEGREE + 1)):
            raise InputError(f"poly() ends with a degree from 1 to {MAX_DEGREE}, as in poly({quote(columns[0])}, 2).")
        if len(columns) > MAX_POLY_COLUMNS:
            raise InputError(f"poly() takes at most {MAX_POLY_COLUMNS} columns.")
        self.position += 1
        self.expect(")")
        return Variable(tuple(columns), int(degree))

    def name(self) -> str:
        token = self.peek()
        if not re.fullmatch(rf"`[^`]+`|{PLAIN_NAME}", token):
            raise self.unexpected()
        if self.peek(1) == "(":
            raise InputError(f"The formula calls '{token}(…)', but formulas are never run as code. {GRAMMAR_HINT}")
        self.position += 1
        return token.strip("`")

    def separated(self, item: Callable[[], Item], separator: str) -> list[Item]:
        items = [item()]
        while self.accept(separator):
            items.append(item())
        return items

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return self.tokens[index].group() if index < len(self.tokens) else ""

    def accept(self, *expected: str) -> bool:
        if any(self.peek(ahead) != token for ahead, token in enumerate(expected)):
            return False
        self.position += len(expected)
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected()

    def unexpected(self) -> InputError:
        token = self.peek()
        if not token:
            return InputError("The formula ends too early: a name or a closing bracket is missing.")
        where = f"The formula cannot have '{token}' at character {self.tokens[self.position].start() + 1}."
        if token == "|":
            return InputError(f"{where} A random effect is an intercept that stands alone, as in + (1|subject).")
        return InputError(f"{where} {GRAMMAR_HINT} Put a name with spaces or signs in `backticks`.")


def _distinct(terms: Iterable[Term]) -> list[Term]:
    distinct = list(dict.fromkeys(terms))
    if len(distinct) > MAX_TERMS:
        raise InputError(f"The formula expands to more than {MAX_TERMS} terms. Use fewer interactions.")
    return distinct
