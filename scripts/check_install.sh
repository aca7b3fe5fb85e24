#!/usr/bin/env bash
# Installs relctx from a built wheel and from the git URL of the last commit, each into a new
# environment outside the checkout. The demo must run there, and then the extras must install.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Runs a command, and fails unless what it prints holds the text.
expect() {
    "${@:2}" >printed.txt 2>&1 || true
    grep -q -- "$1" printed.txt || { cat printed.txt; exit 1; }
}

uv build --quiet --out-dir dist "$checkout"
for source in "file://$(echo "$scratch"/dist/*.whl)" "git+file://$checkout"; do
    rm -rf env relctx-demo ./*.duckdb
    uv venv --quiet --python '>=3.11' env
    uv pip install --quiet --compile-bytecode --python env "relctx @ $source"
    expect 'Open the report' env/bin/relctx demo
    grep -q '<svg' relctx-demo/report.html
    page=relctx-demo/pages/study-2/737.html
    expect 'needs Playwright' env/bin/relctx extract $page --render
    expect 'needs Dask' env/bin/relctx extract $page --scheduler none://

    uv pip install --quiet --python env "relctx[render,cluster] @ $source"
    env/bin/relctx extract $page --render
    expect rendered env/bin/relctx sql 'select layout from pages'
    expect 'no Dask scheduler answers' env/bin/relctx extract $page --scheduler none://
    echo "relctx runs from $source, with and without the extras"
done
