"""From a text's first lines: what separates its cells, and where its table starts."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from .cells import is_meant_as_number, is_missing, is_number

# The first wins a tie, since commas in a file with semicolons are decimal marks.
DELIMITERS = "\t;,|"
SPACES = " "
ONE_COLUMN = "\t"
COMMENT, ERROR_VALUE = r"^ *(#|% )", r"^ *#(N/?A\b|DIV/0!|VALUE!|NUM!|REF!)"
MARKED_ID = r"[,;\t|]#(?!N/?A|DIV|VALUE|NUM|REF)\w"

Row = tuple[int, list[str]]  # the number of its last line, and its cells


@dataclass(frozen=True)
class Layout:
    delimiter: str
    has_comments: bool
    titles: list[Row]  # above the table
    first: Row  # the header, or the first row of data
    head: list[list[str]]


def find_layout(lines: list[str], is_workbook: bool, comments: bool | None) -> Layout | None:
    """None where the lines hold nothing. Lines that start with # are comments, unless ids are written so."""
    is_marked = [bool(re.match(COMMENT, line)) and not re.match(ERROR_VALUE, line) for line in lines]
    if comments is None:
        others = [line for line, marked in zip(lines, is_marked, strict=True) if line.strip() and not marked]
        comments = len(others) > 1 and not any(re.search(MARKED_ID, line) for line in others)
    plain = ["" if comments and marked else line for line, marked in zip(lines, is_marked, strict=True)]
    delimiter = "," if is_workbook else _delimiter(plain)
    rows = parse(plain, delimiter)
    if not rows:
        return None
    start = _header_index(rows, delimiter, is_workbook)
    first, head = rows[start], [cells for _, cells in rows[start + 1 :]]
    titles = parse([re.sub(COMMENT, "", line) for line in lines[: first[0] - 1]], delimiter)
    # NumPy and others write the header as the last comment.
    if titles and is_marked[titles[-1][0] - 1] and _names_columns(titles[-1][1], first[1], head):
        first, head = titles.pop(), [first[1], *head]
    return Layout(delimiter, comments, titles, (first[0], _fitted(first[1], head)), head)


def _names_columns(comment: list[str], first: list[str], head: list[list[str]]) -> bool:
    is_data = any(map(is_number, first)) or any(cell in first for cells in head for cell in cells)
    return len(comment) == len(first) and not any(map(is_number, comment)) and is_data


def _delimiter(lines: list[str]) -> str:
    """The mark that gives the most regular rows, else spaces, else none."""
    filled = [line.strip() for line in lines if line.strip()]
    if _is_one_column_of_numbers(filled):
        return ONE_COLUMN
    mark = max(DELIMITERS, key=lambda mark: _regularity(parse(lines, mark)))
    rows, spaced = parse(lines, mark), parse(lines, SPACES)
    separates = 2 * sum(len(cells) > 1 for _, cells in rows) >= max(len(rows), 1)
    if mark == "," and _most(re.search(r"\s-?\d+,\d+(e\S+)?$", line) for line in filled):
        separates &= not _most(not re.search(r",\D|\D,", line) for line in filled)  # in "a 0,5" it is a decimal mark
    if mark == "\t" and _most(any(map(_holds_several_numbers, cells)) for _, cells in rows):
        separates = False  # in "0.1 0.2<tab>" it is only white space
    if separates:
        return mark
    return SPACES if 2 * _usual_width(spaced)[1] > len(spaced) else ONE_COLUMN


def _most(findings: Iterable[object]) -> bool:
    return sum(1 if finding else -1 for finding in findings) > 0


def _holds_several_numbers(cell: str) -> bool:
    return len(parts := cell.split()) > 1 and all(map(is_number, parts)) and "." in cell


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Whether each line is one number. 0,0087 is, and 1,87 may be a label and a score."""
    if not _most(is_number(line) or is_missing(line) for line in lines):
        return False
    numbers = list(filter(is_number, lines))
    is_decimal = any(re.search(r"^-0,|,0\d|,\d{7}|[eE]", line) for line in numbers)
    return is_decimal or any("," not in line for line in lines) or len({line.split(",")[0] for line in numbers}) == 1


def parse(lines: list[str], delimiter: str, width: int | None = None) -> list[Row]:
    """The rows that hold anything. Two spaces in a row mean an empty cell only if that gives the row its `width`."""
    if delimiter == SPACES:
        is_gapped = [len(line.split()) < len(line.strip().split(SPACES)) == width for line in lines]
        lines = [line.strip() if is_gapped[at] else " ".join(line.split()) for at, line in enumerate(lines)]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != SPACES)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:  # a whole line in one field: this is not the delimiter
        return []
    return [(line, cells) for line, cells in rows if any(cells)]


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The most common number of cells above one, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


def _regularity(rows: list[Row]) -> int:
    return sum(len(cells) > 1 for _, cells in rows) + _usual_width(rows)[1]


def _header_index(rows: list[Row], delimiter: str, is_workbook: bool) -> int:
    """The first row that is not a title or a comment."""
    width = _usual_width(rows)[0]
    has_numbers = [any(map(is_meant_as_number, cells)) for _, cells in rows]
    # A title that was merged across several cells stands in each of them.
    filled = [
        sum(bool(cell) for cell, _ in groupby(cells)) if is_workbook and not numbers else sum(map(bool, cells))
        for (_, cells), numbers in zip(rows, has_numbers, strict=True)
    ]
    for index, (_, cells) in enumerate(rows[:-1]):
        is_above_header = len(cells) != width == len(rows[index + 1][1]) and not has_numbers[index + 1]
        # Where spaces separate, or nothing does, a title has cells like any other line.
        may_be_prose = (delimiter == SPACES or not width) and not has_numbers[index]
        is_misfit = width and len(cells) not in (width, width - 1)
        is_above_text = not has_numbers[index + 1] and _most(has_numbers)
        if is_above_header or (may_be_prose and (is_misfit or is_above_text)):
            continue
        is_full = filled[index] > max(filled) / 2 or (len(cells) == 2 and not cells[0])  # which may be an empty corner
        if is_full or (len(cells) == width and all(is_number(cell) or is_missing(cell) for cell in cells)):
            return index
    return len(rows) - 1 if filled[-1] > filled[0] else 0


def _fitted(header: list[str], head: list[list[str]]) -> list[str]:
    """The header at the width that all rows share, where it differs only by empty cells or by R's missing corner."""
    widths = {len(row) for row in head}
    if len(widths) != 1:
        return header
    width = widths.pop()
    if not any(header[width:]) and not any(cell for row in head for cell in row[len(header) :]):
        return (header + [""] * width)[:width]
    starts_with_label = header[0].casefold() in ("", "id", "query", "probe") and head[0][0] != "1"
    return ["", *header] if width == len(header) + 1 and not starts_with_label else header
