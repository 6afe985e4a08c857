"""Throw-away clusters.  As a program, runs a command against one that has caseopt installed:

python3 -m scripts.cluster psql
"""

from __future__ import annotations

import atexit
import functools
import os
import pwd
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scripts.client import Connection
from scripts.installation import CommandError, exit_with, installation, run, temporary_directory

PORT = 5432  # Only part of the socket's name: the server listens on no network address.
SUPERUSER = "postgres"
CRASH = re.compile(r"terminated by signal|TRAP:|PANIC:|runtime error:|AddressSanitizer")


class Cluster:
    """A server in a temporary directory that no other user can enter.

    It begins empty and stopped, or as a hot standby of `primary`.  `with` starts it and removes it.
    """

    def __init__(
        self, settings: Mapping[str, object] | None = None, primary: Cluster | None = None
    ) -> None:
        self.installation = installation()
        self.directory = _owned_directory()
        self.data = self.directory / "data"
        atexit.register(self.remove)
        if primary:
            primary.run("pg_basebackup", "-R", "-N", "-c", "fast", "-D", self.data, as_owner=True)
        else:
            self.run("cp", "-Rp", _empty_data_directory(), self.data, as_owner=True)
        self.configure(
            {
                "listen_addresses": "",
                "unix_socket_directories": self.directory,
                "port": PORT,
                "fsync": "off",
                "restart_after_crash": "off",
                "TimeZone": "UTC",
                **(settings or {}),
            }
        )

    def __enter__(self) -> Cluster:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()

    def configure(self, settings: Mapping[str, object]) -> None:
        """Takes effect at the next start."""
        with (self.data / "postgresql.conf").open("a") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def start(self) -> None:
        try:
            self._pg_ctl("start", "-l", self.directory / "log")
        except CommandError as error:
            raise CommandError(f"{error}{self.log()}") from None

    def stop(self, mode: str = "fast") -> None:
        if (self.data / "postmaster.pid").exists():
            self._pg_ctl("stop", "-m", mode, check=False)

    def remove(self) -> None:
        self.stop("immediate")
        shutil.rmtree(self.directory, ignore_errors=True)

    def log(self) -> str:
        path = self.directory / "log"
        return path.read_text(errors="replace") if path.exists() else ""

    def clear_log(self) -> None:
        (self.directory / "log").write_text("")

    def check_log(self) -> None:
        """Raises if the log shows a crash, a failed assertion or a sanitizer's report."""
        log = self.log()
        if crash := CRASH.search(log):
            raise CommandError(
                f"the server's log says:\n{log[max(crash.start() - 500, 0) :][:4000]}"
            )

    def connect(
        self,
        database: str = "postgres",
        user: str = SUPERUSER,
        settings: Mapping[str, object] | None = None,
    ) -> Connection:
        parameters = {"database": database, "user": user, "client_encoding": "UTF8"}
        return Connection(f"{self.directory}/.s.PGSQL.{PORT}", {**parameters, **(settings or {})})

    def environment(self, database: str = "postgres") -> dict[str, str]:
        """Leads PostgreSQL's client programs to this cluster."""
        return {
            **self.installation.environment(),
            "PGHOST": str(self.directory),
            "PGPORT": str(PORT),
            "PGUSER": SUPERUSER,
            "PGDATABASE": database,
            "CASEOPT_INSTALLED": "1",
        }

    def run(
        self, *command: object, database: str = "postgres", as_owner: bool = False, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Runs a program against this cluster; `as_owner` is for those that refuse root."""
        if as_owner:
            options = {"cwd": self.directory, **_owner(), **options}
        return run(*command, env=self.environment(database), **options)

    def _pg_ctl(self, *arguments: object, check: bool = True) -> None:
        self.run("pg_ctl", "-s", "-w", "-D", self.data, *arguments, as_owner=True, check=check)


def _owner() -> dict[str, Any]:
    """The arguments that make subprocess.run act as the user who owns the clusters."""
    if os.geteuid() != 0:
        return {}
    try:
        user = pwd.getpwnam("postgres")
    except KeyError:
        user = pwd.getpwnam("nobody")
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}


def _owned_directory() -> Path:
    directory = temporary_directory()
    if owner := _owner():
        os.chown(directory, owner["user"], owner["group"])
    return directory


@functools.cache
def _empty_data_directory() -> Path:
    """Copying a data directory is several times faster than making one."""
    directory = _owned_directory()
    locale = "C.UTF-8" if sys.platform == "linux" else "C"
    options = ["-N", "-A", "trust", "-U", SUPERUSER, "-E", "UTF8", f"--locale={locale}"]
    run("initdb", *options, "data", cwd=directory, env=installation().environment(), **_owner())
    if extra := os.environ.get("TEMP_CONFIG"):  # As in PostgreSQL's own tests.
        with (directory / "data" / "postgresql.conf").open("a") as conf:
            print(Path(extra).read_text(), file=conf)
    return directory / "data"


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with Cluster() as cluster:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is meant for the command.
        status = subprocess.run(sys.argv[1:], env=cluster.environment(), check=False).returncode
        cluster.check_log()
    return status


if __name__ == "__main__":
    exit_with(main)
