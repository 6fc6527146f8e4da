"""The base of all that is stored as TOML or JSON, and checked when it is read."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import InputError


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def checked(cls, where: str, /, **given: Any) -> Self:
        try:
            return cls(**given)
        except ValidationError as invalid:
            error = invalid.errors()[0]
            key = " ".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
            reason = error["msg"].removeprefix("Value error, ").rstrip(".")
            problem = "is not a known key" if error["type"] == "extra_forbidden" else f"is wrong: {reason}"
            raise InputError(f"In {where}, '{key}' {problem}.") from None

    def changed(self, **values: Any) -> Self:
        """A copy with these values, which are not checked."""
        return self.model_copy(update=values)
