"""Replaces this machine's paths in a recording."""

import io
import pickle
import re
import sys
import sysconfig
import tarfile
from pathlib import Path
from typing import NoReturn

PICKLE_START = b"\x80\x02"
GZIP_START = b"\x1f\x8b"
# Lightning advertises packages with links to a registry.
REGISTRY_HOST = re.compile(r"(?<=https://)[\w.]+(?=/project/)")


def local_paths(folder: Path) -> dict[str, str]:
    """Map each local path to its replacement, for a job that ran in `folder`."""
    return {
        str(folder): "/home/user",
        str(folder / "home"): "/home/user",
        str(folder / "tmp"): "/tmp",
        # Native frames name the folder in which Python was compiled.
        sysconfig.get_config_var("abs_srcdir") or "/usr/src/python": "/usr/src/python",
        sys.prefix: "/opt/venv",
        # Last, so that it wins where there is no virtual environment.
        sys.base_prefix: "/usr",
    }


def scrub(data: bytes, paths: dict[str, str]) -> bytes:
    """Return a text file, pickle or bundle with `paths` and registry hosts replaced."""
    if data.startswith(GZIP_START):
        return _scrub_archive(data, paths)
    pattern = re.compile("|".join(map(re.escape, sorted(paths, key=len, reverse=True))))

    def clean(text: str) -> str:
        return REGISTRY_HOST.sub("example.org", pattern.sub(lambda match: paths[match[0]], text))

    def walk(value: object) -> object:
        if isinstance(value, dict):
            return {walk(key): walk(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(walk, value))
        return sys.intern(clean(value)) if isinstance(value, str) else value

    # A pickle stores each string's length, so its bytes cannot be edited in place.
    if data.startswith(PICKLE_START):
        return pickle.dumps(walk(_DataOnlyUnpickler(io.BytesIO(data)).load()), protocol=2)
    return clean(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _scrub_archive(data: bytes, paths: dict[str, str]) -> bytes:
    output = io.BytesIO()
    with (
        tarfile.open(fileobj=io.BytesIO(data)) as source,
        tarfile.open(fileobj=output, mode="w:gz") as target,
    ):
        for member in source:
            if file := source.extractfile(member):
                contents = scrub(file.read(), paths)
                header = tarfile.TarInfo(member.name)
                header.size, header.mtime = len(contents), member.mtime
                target.addfile(header, io.BytesIO(contents))
    return output.getvalue()


class _DataOnlyUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"a trace holds plain data only, not {module}.{name}")
