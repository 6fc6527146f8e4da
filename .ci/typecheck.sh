#!/usr/bin/env bash
# mypy and import-linter cannot see that the top-level folders are subpackages of scorelens, and import-linter would
# then pass whatever the code does. So both run on a copy that is laid out as the installed package is.
set -euo pipefail
cd "$(dirname "$0")/.."
rm -rf build/view
mkdir -p build/view/tests
cp -r scorelens app.py benchmarks pyproject.toml build/view/
cp -r tests/support build/view/tests/
cp -r analysis server components build/view/scorelens/
cd build/view
mypy --cache-dir ../mypy scorelens app.py benchmarks
PYTHONPATH=. lint-imports --no-cache
