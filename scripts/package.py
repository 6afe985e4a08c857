"""make dist and make deb.  Both take the name and version from META.json."""

from __future__ import annotations

import json
import os
import shutil
import sys
import textwrap
from pathlib import Path

from scripts.installation import (
    SOURCE,
    CommandError,
    Installation,
    exit_with,
    run,
    temporary_directory,
)

META = json.loads((SOURCE / "META.json").read_text())


def dist() -> Path:
    """The last commit, so that no stray file is ever released."""
    if run("git", "status", "--porcelain", "--untracked-files=no", cwd=SOURCE).stdout:
        print("The archive holds the last commit, without your changes since.", file=sys.stderr)
    stem = f"{META['name']}-{META['version']}"
    archive = SOURCE / f"{stem}.tar.gz"
    run("git", "archive", f"--prefix={stem}/", "-o", archive, "HEAD", cwd=SOURCE)
    return archive


def deb() -> Path:
    server = Installation.chosen()
    if server.bindir != Path(f"/usr/lib/postgresql/{server.major}/bin"):
        raise CommandError("make deb needs PG_CONFIG to be that of a PostgreSQL from apt")
    name = f"postgresql-{server.major}-{META['name']}"
    work = temporary_directory()
    root = work / "debian" / name  # dpkg-shlibdeps insists on this layout.

    os.umask(0o022)
    server.install(SOURCE, f"DESTDIR={root}")
    (library,) = root.rglob("*.so")
    run("strip", "--strip-debug", library)

    documents = root / "usr/share/doc" / name
    shutil.copytree(SOURCE / "docs", documents / "docs", copy_function=shutil.copyfile)
    (documents / "docs").chmod(0o755)
    for page in ("README.md", "CHANGELOG.md"):
        shutil.copyfile(SOURCE / page, documents / page)
    shutil.copyfile(SOURCE / "LICENSE", documents / "copyright")

    (root / "DEBIAN").mkdir()
    (work / "debian/control").touch()
    libraries = run("dpkg-shlibdeps", "-O", library, cwd=work).stdout.strip().partition("=")[2]
    control = {
        "Package": name,
        "Version": f"{META['version']}-1",
        "Architecture": run("dpkg", "--print-architecture").stdout.strip(),
        "Maintainer": META["maintainer"],
        "Depends": f"postgresql-{server.major}, {libraries}",
        "Section": "database",
        "Priority": "optional",
        "Description": "\n ".join([META["abstract"], *textwrap.wrap(META["description"])]),
    }
    (root / "DEBIAN/control").write_text("".join(f"{k}: {v}\n" for k, v in control.items()))
    package = SOURCE / "{Package}_{Version}_{Architecture}.deb".format(**control)
    run("dpkg-deb", "--root-owner-group", "--build", root, package)
    return package


def main() -> int:
    kinds = {"dist": dist, "deb": deb}
    if len(sys.argv) != 2 or sys.argv[1] not in kinds:
        sys.exit("usage: python3 -m scripts.package dist|deb")
    print(kinds[sys.argv[1]]().name)
    return 0


if __name__ == "__main__":
    exit_with(main)
