"""Turning a failure to write into a message."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import InputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
DISK_IS_FULL = "the disk is full. Make room, for instance by deleting a study, and try again"


class CannotStore(InputError):
    pass


@contextmanager
def writing(what: str, if_full: str = DISK_IS_FULL) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = if_full if error.errno in (errno.ENOSPC, errno.EDQUOT) else error.strerror or error
        raise CannotStore(f"{what} cannot be stored: {reason}.") from None
