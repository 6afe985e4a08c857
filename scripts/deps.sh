#!/usr/bin/env bash
# Makes sure of a compiler, Python, and PG_CONFIG's server and headers, plus the Debian packages
# given as arguments.  Installs what is missing if it has the right to, and otherwise names it.
set -euo pipefail

pg_config=${PG_CONFIG:-pg_config}
missing=()

has() { command -v "$1" >/dev/null; }
fail() { printf '%s\n' "$@" >&2; exit 1; }

has python3 || missing+=(python3)

if version=$("$pg_config" --version 2>/dev/null); then
    major=${version#PostgreSQL }
    major=${major%%[!0-9]*}
    bindir=$("$pg_config" --bindir)
    [ -x "$bindir/postgres" ] || missing+=("postgresql-$major")
    [ -e "$("$pg_config" --includedir-server)/postgres.h" ] ||
        missing+=("postgresql-server-dev-$major")
    if [[ ${missing[*]-} = *postgresql* && $bindir != /usr/lib/postgresql/* ]]; then
        fail "The PostgreSQL in $bindir lacks its server or the server's headers." \
            "Install them, or set PG_CONFIG to another installation."
    fi
elif [ "$pg_config" = pg_config ]; then
    missing+=(postgresql postgresql-server-dev-all)
else
    fail "PG_CONFIG is $pg_config, which does not run."
fi

# A server from elsewhere may bring its own compiler.
compiler=$("$pg_config" --cc 2>/dev/null) || true
if ! PATH=${bindir:-/usr/bin}:$PATH has "${compiler%% *}" && ! has gcc; then
    missing+=(gcc)
fi
if has dpkg-query; then
    for package in libc6-dev "$@"; do
        [ "$(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null | head -1)" = installed ] ||
            missing+=("$package")
    done
fi
[ ${#missing[@]} -gt 0 ] || exit 0

has apt-get || fail "Install your system's equivalent of these Debian packages: ${missing[*]}"
if [ "$(id -u)" = 0 ]; then
    as_root=(env)
elif has sudo && sudo -n true 2>/dev/null; then
    as_root=(sudo -n env)
else
    fail "Some packages are missing. Install them, then try again:" \
        "    sudo apt-get install ${missing[*]}"
fi

echo "Installing the missing Debian packages, which can take a few minutes: ${missing[*]}" >&2
"${as_root[@]}" apt-get -qq update >&2
"${as_root[@]}" DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
