#!/usr/bin/env bash
# The wheel holds only scorelens, and a copy installed from git works away from the checkout.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null || true; rm -rf "$scratch"' EXIT
cd "$scratch"

uv build --quiet --out-dir dist "$checkout"
top_level=$(python3 -m zipfile -l dist/*.whl | awk 'NR > 1 { sub("/.*", "", $1); print $1 }' | sort -u | grep -v dist-info)
[ "$top_level" = scorelens ] || { echo "The wheel installs: $top_level"; exit 1; }

uv venv --quiet --python python3 environment
for source in dist/*.whl "git+file://$checkout"; do
    uv pip install --quiet --python environment --reinstall-package scorelens "$source"
    environment/bin/scorelens --port 0 --workspace workspace --no-browser --no-demo >log 2>&1 &
    server=$!
    for _ in $(seq 300); do link=$(grep -o 'http://[^ ]*' log) && break; sleep 0.2; done
    for path in healthz _dash-layout assets/style.css assets/icons/upload.svg examples/matrix.csv; do
        python3 -c 'import sys, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(sys.argv[1])' "${link/\?/$path?}"
    done
    kill "$server"
    environment/bin/scorelens demo demo
    environment/bin/scorelens model demo/study.toml --means race --bootstrap 100 --workers 2 --out means.html
    environment/bin/scorelens report demo/study.toml --section data --out report.html
done
echo "The installed package works."
