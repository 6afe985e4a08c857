#!/usr/bin/env bash
# Runs every linter on the files or directories given, by default on the whole checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- .
status=0

# check PATTERN COMMAND...: runs the command on the chosen files whose names match.
paths=("$@")
check() {
    local pattern=$1
    shift
    find "${paths[@]}" -name .git -prune -o -type f -print | sed 's,^\./,,' | sort |
        { grep -E "$pattern" || true; } | xargs -r "$@" || status=1
}

# The example extension includes the header under its installed name.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/extension"
ln -s "$PWD/src/preimage" "$scratch/extension/caseopt"
headers=$("${PG_CONFIG:-pg_config}" --includedir-server)

check '\.[ch]$' clang-format --dry-run --Werror
check '\.c$' -P "$(nproc)" -I FILE clang-tidy --quiet FILE -- -std=gnu11 -D_GNU_SOURCE \
    -DUSE_ASSERT_CHECKING -Wsign-compare -fno-caret-diagnostics -Isrc -I"$scratch" -isystem "$headers" \
    -Xclang -analyzer-config -Xclang max-nodes=50000 # The default takes four times as long.
check '\.sh$|^\.ci/run$' shellcheck
check '\.py$' ruff check --quiet --no-cache
check '\.py$' ruff format --quiet --no-cache --check
check '^(scripts|bench|soak)/.*\.py$' mypy --cache-dir "$scratch/mypy" --no-error-summary
python3 -B -m scripts.includes || status=1
exit $status
