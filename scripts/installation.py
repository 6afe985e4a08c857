"""A private view of a PostgreSQL installation, with caseopt built and installed in it.

PostgreSQL finds its directories relative to its own executable.  A temporary tree with copies of
a few programs and links to every other file is therefore a whole installation, and one that can
be written to without touching the original.
"""

from __future__ import annotations

import atexit
import functools
import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

SOURCE = Path(__file__).resolve().parent.parent

# These follow links before they look around, so a link would lead them back to the original.
COPIED_PROGRAMS = ["postgres", "initdb", "pg_ctl", "pg_config"]
MIRRORED_DIRECTORIES = ["bindir", "sharedir", "pkglibdir", "includedir-server"]
NOT_SOURCE = shutil.ignore_patterns(".*", "*.o", "*.d", "*.bc", "*.so", "*.dylib", "*.deb", "*.gz")


class CommandError(Exception):
    """A program failed; the message holds what it printed."""


def run(*command: object, check: bool = True, **options: Any) -> subprocess.CompletedProcess[str]:
    """subprocess.run with the output captured as text, and shown if the program fails."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False, **options)
    if check and done.returncode != 0:
        raise CommandError(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Runs a script, which ends with a message instead of a traceback if a program fails."""
    try:
        sys.exit(main())
    except (CommandError, FileNotFoundError) as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def temporary_directory() -> Path:
    """A directory that is removed at exit, in a place that the server's user can reach."""
    parent = Path(tempfile.gettempdir())
    if os.geteuid() == 0 and not _open_to_all(parent):
        parent = Path("/tmp")
    directory = Path(tempfile.mkdtemp(prefix="caseopt-", dir=parent)).resolve()
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return directory


class Installation:
    def __init__(self, pg_config: Path) -> None:
        self.pg_config = pg_config
        self.bindir = self.directory("bindir")
        self.version = run(pg_config, "--version").stdout.strip()
        self.major = int(self.version.split()[1][:2])

    @staticmethod
    def chosen() -> Installation:
        name = os.environ.get("PG_CONFIG", "pg_config")
        return Installation(Path(shutil.which(name) or name).absolute())

    def directory(self, name: str) -> Path:
        return Path(run(self.pg_config, f"--{name}").stdout.strip())

    def has_extension(self, name: str) -> bool:
        return (self.directory("sharedir") / "extension" / f"{name}.control").exists()

    def environment(self) -> dict[str, str]:
        """Ours, less whatever could lead a program to some other server or build."""
        kept = {
            key: value for key, value in os.environ.items() if not key.startswith(("PG", "MAKE"))
        }
        path = f"{self.bindir}{os.pathsep}{os.environ['PATH']}"
        return {**kept, "PATH": path, "PG_CONFIG": str(self.pg_config)}

    def install(self, module: Path, *variables: str) -> Path:
        """Builds a copy of a PGXS module and installs it. Returns the build directory."""
        build = temporary_directory() / "build"
        shutil.copytree(module, build, ignore=NOT_SOURCE)
        make = ["make", "-s", f"-j{os.cpu_count() or 1}", f"PG_CONFIG={self.pg_config}"]
        done = run(*make, "with_llvm=no", *variables, "install", cwd=build, env=self.environment())
        sys.stderr.write(done.stderr)
        return build

    def mirror(self) -> Installation:
        """A private installation with the same files, less any caseopt that is installed here."""
        if os.geteuid() == 0 and not _open_to_all(self.bindir):
            raise CommandError(
                f"only root can reach {self.bindir}, and PostgreSQL does not run as root;"
                " run this as an ordinary user, or install PostgreSQL somewhere else"
            )
        root = temporary_directory()
        root.chmod(0o755)
        originals = [self.directory(name) for name in MIRRORED_DIRECTORIES]
        for original in originals:
            _link_files(original, Path(f"{root}{original}"))

        bindir = Path(f"{root}{self.bindir}")
        for name in COPIED_PROGRAMS:
            (bindir / name).unlink()
            shutil.copy(self.bindir / name, bindir / name)
        if Installation(bindir / "pg_config").directory("sharedir") == self.directory("sharedir"):
            for name in COPIED_PROGRAMS:
                _move_built_in_paths(bindir / name, originals, root)

        mirror = Installation(bindir / "pg_config")
        if not all(root in mirror.directory(name).parents for name in MIRRORED_DIRECTORIES):
            raise CommandError(
                f"the PostgreSQL in {self.bindir} cannot run from another directory;"
                " run make install, then set CASEOPT_INSTALLED=1 to use it where it is"
            )
        return mirror


@functools.cache
def installation() -> Installation:
    """The installation that this process works with: PG_CONFIG's, mirrored, plus this checkout.

    CASEOPT_INSTALLED=1 says that PG_CONFIG's own installation has caseopt and may be written to.
    """
    os.umask(0o022)  # The server may run as another user.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))  # Runs the clean-up.

    original = Installation.chosen()
    if os.environ.get("CASEOPT_INSTALLED") == "1":
        return original
    print(f"Building caseopt for {original.version}", file=sys.stderr, flush=True)
    mirror = original.mirror()
    mirror.install(SOURCE)
    return mirror


def _open_to_all(directory: Path) -> bool:
    directory = directory.resolve()
    return all(path.stat().st_mode & stat.S_IXOTH for path in [directory, *directory.parents])


def _link_files(source: Path, target: Path) -> None:
    """Directories are made anew, so that nothing installed later can follow a link out."""
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        link = target / entry.name
        if entry.name.startswith("caseopt") or link.is_symlink():
            continue
        if entry.is_dir() and (entry.name == "extension" or not entry.is_symlink()):
            _link_files(entry, link)
        else:
            link.symlink_to(entry)


def _move_built_in_paths(program: Path, directories: list[Path], root: Path) -> None:
    """Conda's programs hold absolute paths, with padding that is there so they can be changed."""
    image = program.read_bytes()
    for directory in directories:
        moved = os.fsencode(f"{root}{directory}\0")
        image = image.replace(os.fsencode(directory).ljust(len(moved), b"\0"), moved)
    program.write_bytes(image)
