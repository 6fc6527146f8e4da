"""A condition on a covariate, which keeps a part of a study."""

import re
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from ..arrays import Bools
from ..errors import InputError, spelled, unknown

Operator = Literal["=", "!=", "<", "<=", ">", ">="]
ORDERS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}


class Filter(BaseModel):
    """A condition on one column, such as age>=30. A row with no value in the column is never kept."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    column: str
    test: Operator = "="
    values: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Filter":
        match = re.fullmatch(r"\s*(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.+?)\s*", text)
        if match is None:
            raise InputError(f"'{text}' is no condition. Write it as gender=f, pose!=profile,side or age>=30.")
        column, test, operand = match.groups()
        values = [operand] if test in ORDERS else [value.strip() for value in operand.split(",")]
        return cls.model_validate({"column": column, "test": test.replace("==", "="), "values": values})

    def __str__(self) -> str:
        sign = {"!=": "≠", "<=": "≤", ">=": "≥"}.get(self.test, self.test)
        return f"{self.column} {sign} {(' or ' if self.test == '=' else ', ').join(self.values)}"

    def keeps(self, column: "pd.Series") -> Bools:
        if not self.values or (self.test in ORDERS and len(self.values) > 1):
            raise InputError(f"The condition '{self}' needs {'one value' if self.test in ORDERS else 'a value'}.")
        is_category = column.dtype.kind not in "iufM"
        whole = ", ".join(self.values)  # a level may have commas of its own
        is_one_level = is_category and len(self.values) > 1 and column.dropna().astype(str).isin([whole]).any()
        values = [self._value(text, column) for text in ([whole] if is_one_level else self.values)]
        if column.dtype.kind == "M" and all(value == pd.Timestamp(value).normalize() for value in values):
            column = column.dt.normalize()  # a date stands for its whole day
        if self.test in ORDERS:
            return np.asarray(ORDERS[self.test](column, values[0]))
        is_listed = column.isin(values)
        return np.asarray((is_listed if self.test == "=" else ~is_listed) & column.notna())

    def _value(self, text: str, column: "pd.Series") -> Any:
        if column.dtype.kind in "iufM":
            is_date = column.dtype.kind == "M"
            if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
                raise InputError(f"'{text}' may have a decimal comma or a thousands separator. Write it with neither.")
            try:
                return np.datetime64(text) if is_date else float(text.replace(",", "."))
            except ValueError:
                example = "a date such as 2024-12-31" if is_date else "a number"
                raise InputError(f"'{self.column}' is compared with {example}, and '{text}' is not one.") from None
        if self.test in ORDERS:
            raise InputError(f"'{self.column}' holds categories, which have no order. Use = or !=.")
        levels = {str(level): level for level in column.dropna().unique()}
        if (name := spelled(text, levels)) not in levels:
            raise unknown(f"{self.column} called", text, levels)
        return levels[name]
