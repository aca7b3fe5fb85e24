#!/usr/bin/env bash
# Installs relctx from a built wheel and from the git URL of the last commit, each into a new
# environment outside the checkout, and runs the demo there.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

uv build --quiet --out-dir dist "$checkout"
for source in dist/*.whl "git+file://$checkout"; do
    rm -rf env relctx-demo
    uv venv --quiet --python '>=3.11' env
    uv pip install --quiet --compile-bytecode --python env "$source"
    env/bin/relctx demo >demo.txt 2>messages.txt || { cat messages.txt; exit 1; }
    grep -q 'search_stage = stage-3' demo.txt || { cat demo.txt; exit 1; }
    grep -q '<svg' relctx-demo/report.html
    echo "The demo runs from $source"
done
