"""Users' file names, made fit for the workspace."""

import re
from pathlib import PureWindowsPath

MAX_NAME_BYTES = 150


def safe_name(name: str) -> str:
    """A name that stays inside its folder on every system."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]', "_", PureWindowsPath(name).name).strip(". ") or "file"
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")
