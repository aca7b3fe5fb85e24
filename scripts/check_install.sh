#!/usr/bin/env bash
# Installs relctx in three ways, each into a new environment outside the checkout: from a built
# wheel, from the git URL of the last commit, and with the lowest versions that it declares.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
extras=render,cluster,spss,reading,pdf

# Runs a command, and fails unless what it prints holds the text.
expect() {
    "${@:2}" >printed.txt 2>&1 || true
    grep -qF -- "$1" printed.txt || { cat printed.txt; exit 1; }
}

new_environment() {
    rm -rf env ./*.duckdb
    uv venv --quiet --python "$1" env
}

small_study() {
    bash "$checkout/scripts/small_study.sh" env/bin >printed.txt 2>&1 || { cat printed.txt; exit 1; }
}

uv build --quiet --out-dir dist "$checkout"
wheel="file://$(echo "$scratch"/dist/*.whl)"
echo '<p>Goats' >page.html
echo '$FL2' >study.sav
for source in "$wheel" "git+file://$checkout"; do
    new_environment '>=3.11,<3.15'
    uv pip install --quiet --compile-bytecode --python env "relctx @ $source"
    if [ "$source" = "$wheel" ]; then
        expect 'Open the report' env/bin/relctx demo
        grep -q '<svg' relctx-demo/report.html
    fi
    expect '1 extracted' env/bin/relctx extract page.html
    expect "'.[render]'" env/bin/relctx extract page.html --render
    expect "'.[cluster]'" env/bin/relctx extract page.html --scheduler none://
    expect "'.[reading]'" env/bin/relctx extract page.html --with reading
    expect "'.[pdf]'" env/bin/relctx extract page.html --include pdf
    expect "'.[spss]'" env/bin/relctx import study.sav

    uv pip install --quiet --compile-bytecode --python env "relctx[$extras] @ $source"
    small_study
    echo "relctx runs from $source, with and without the extras"
done

new_environment 3.11
uv pip install --quiet --compile-bytecode --python env --resolution lowest-direct \
    --only-binary :all: --requirements "$checkout/pyproject.toml" --all-extras
uv pip install --quiet --python env --no-deps "relctx @ $wheel"
small_study
echo "relctx runs on the lowest versions that it declares"
