"""The peers, installed under build/ apart from the product."""

import json
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scorelens.analysis.parallel import ONE_THREAD

THEIRS = Path(__file__).with_name("theirs")
HOME = Path(__file__).parents[2] / "build" / "peers"
PACKAGES = ["gpboost==1.8.0", "score-analysis==0.3.12", "bob.measure==6.1.1"]
# libMR is built from source, and does not declare what that needs.
FOR_LIBMR = ["numpy", "cython", "setuptools<80"]


def run_python(script: str, *arguments: object, **arrays: Any) -> Any:
    """The script gets the path of the saved arrays, and then the arguments."""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(saved := f"{folder}/arrays.npz", **arrays)
        return _answer(_python(), THEIRS / script, saved, *arguments)


def run_r(script: str, *arguments: object) -> Any:
    if not (rscript := HOME / "r" / "bin" / "Rscript").exists():
        subprocess.run(["micromamba", "create", "-qy", "-p", HOME / "r", "-c", "conda-forge", "r-glmmtmb"], check=True)
    return _answer(rscript, THEIRS / script, *arguments)


@cache
def _python() -> str:
    python = str(HOME / "python" / "bin" / "python")
    install = ["uv", "pip", "install", "--quiet", "--python", python]
    for command in (
        ["uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, str(HOME / "python")],
        [*install, *PACKAGES, *FOR_LIBMR],
        [*install, "--no-build-isolation", "libmr"],
    ):
        subprocess.run(command, check=True)
    return python


def _answer(*command: object) -> Any:
    return json.loads(subprocess.check_output(list(map(str, command)), env=os.environ | ONE_THREAD).splitlines()[-1])
