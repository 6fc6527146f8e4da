"""Install the peers, run both sides in turn, check that they agree, and print the ratios.

uv run python -m benchmarks.peers [PART ...] [--voxceleb FOLDER]
"""

import argparse
from pathlib import Path

from threadpoolctl import threadpool_limits

from . import models, rates, tails

PARTS = {
    "fits": models.fits,
    "pictures": models.pictures,
    "cores": models.cores,
    "crossed": models.crossed,
    "rates": rates.rows,
    "tails": tails.rows,
    "glmmtmb": models.glmmtmb,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"Some of {', '.join(PARTS)}. The default is all.")
parser.add_argument("--voxceleb", type=Path, help="A folder with the two VoxCeleb1-H files of the package bt4vt.")
chosen = parser.parse_args()
runs = [PARTS[name]() for name in chosen.parts or PARTS]
with threadpool_limits(1):
    for rows in [*runs, *([models.voxceleb(chosen.voxceleb)] if chosen.voxceleb else [])]:
        for row in rows:
            print(row, flush=True)
