#!/usr/bin/env bash
# Runs tests/windows/walk.py and the tests of stored files with Windows CPython under Wine.
# It is no part of .ci/run, since it installs about 2 GB.
# It needs Debian (as root, unless Wine and MinGW's binutils are there), micromamba and uv.
# Usage: .ci/windows.sh [FOLDER TO INSTALL INTO [OPTIONS OF PYTEST]]
set -euo pipefail
cd "$(dirname "$0")/.."
home=$(realpath -m "${1:-build/windows}")
python=$home/python
mkdir -p "$home"

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-ld >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        wine wine64 binutils-mingw-w64-x86-64 >/dev/null
fi
if [ ! -f "$python/python.exe" ]; then
    micromamba create --quiet --yes --prefix "$python" --platform win-64 --override-channels -c conda-forge python=3.11
fi
# Wine 8 lacks the library from which wheels written in Rust take random numbers. This one hands the call on.
echo "EXPORTS ProcessPrng = advapi32.SystemFunction036" >"$home/random.def"
x86_64-w64-mingw32-ld --shared --entry 0 -o "$python/bcryptprimitives.dll" "$home/random.def"

export UV_SYSTEM_CERTS=true UV_PYTHON_DOWNLOADS=never
rm -rf "$home/dist"
uv build --quiet --out-dir "$home/dist"
uv pip install --quiet --python-platform windows --python-version 3.11 --only-binary :all: \
    --target "$python/Lib/site-packages" --reinstall-package scorelens "$home"/dist/*.whl hypothesis openpyxl pytest requests

# Wine's own C library lacks complex numbers, which NumPy needs. Python comes with Microsoft's.
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml="
# Under Wine, Python takes pipes for its standard streams, but not files.
piped() { true | "$@" 2>&1 | cat; }
piped wine winecfg -v win10

# Away from the checkout, so that the installed package is the one tested.
rm -rf "$home/run"
mkdir -p "$home/run/data"
cp -r tests app.py "$home/run/"
cp -r data/examples "$home/run/data/"
cd "$home/run"
piped wine "$python/python.exe" -m pytest -v --tb=short --import-mode=importlib -W ignore::pytest.PytestUnknownMarkWarning \
    tests/windows/walk.py tests/server/test_draft_files.py tests/server/test_cache.py "${@:2}"
