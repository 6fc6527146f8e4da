"""Turning a failure to write into a message."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import InputError


class CannotStore(InputError):
    pass


@contextmanager
def writing(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            reason = "the disk is full. Make room, for instance by deleting a study, and try again"
        raise CannotStore(f"{what} cannot be stored: {reason}.") from None
