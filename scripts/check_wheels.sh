#!/usr/bin/env bash
# Checks that every locked package has a wheel, so that no user needs a compiler, for each system
# and each Python that the project claims.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

uv export --quiet --locked --all-extras --no-emit-project --no-group every-laptop --output-file "$scratch/pylock.toml"
pythons=$(sed -n 's/.*"Programming Language :: Python :: \(3\.[0-9]*\)".*/\1/p' pyproject.toml)
[ -n "$pythons" ]
failures=0
for system in x86_64-manylinux_2_28 x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-apple-darwin; do
    for python in $pythons; do
        # numba has no wheels for this pair, and pyproject.toml steers uv away from it.
        [ "$system $python" = "x86_64-apple-darwin 3.14" ] && continue
        MACOSX_DEPLOYMENT_TARGET=14.0 uv pip install --quiet --dry-run --only-binary :all: \
            --preview-features pylock --requirements "$scratch/pylock.toml" --target "$scratch/none" \
            --python-platform $system --python-version "$python" ||
            { echo "That was for $system and Python $python."; failures=$((failures + 1)); }
    done
done
[ $failures = 0 ]
echo "The lock has wheels for each system, with Python" $pythons
