"""Get the pinned Pyodide, which is Python compiled for browsers, from a folder or through npm."""

from __future__ import annotations

import hashlib
import subprocess
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from triage.errors import TriageError

PACKAGE = "pyodide@314.0.8"
SHA256 = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
}
NPM_LIMIT_S = 180


def read_pyodide(folder: Path) -> dict[str, bytes]:
    """The files of the unpacked npm package, by name. Raises unless they are the pinned ones."""
    try:
        return _checked({name: (folder / name).read_bytes() for name in SHA256}, str(folder))
    except OSError as error:
        raise TriageError(
            f"{error.filename}: {error.strerror}; the folder must hold the npm package {PACKAGE}"
        ) from error


def fetch_pyodide() -> dict[str, bytes]:
    """The same files from the user's cache, which npm fills when it is empty or damaged."""
    cache = user_cache_path("hang-triage") / PACKAGE
    with suppress(TriageError):
        return read_pyodide(cache)
    files = _checked(_from_npm(), "the package that npm fetched")
    with suppress(OSError):  # without a cache, the next build asks npm again
        cache.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (cache / name).write_bytes(content)
    return files


def _from_npm() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        command = ["npm", "pack", PACKAGE, "--pack-destination", scratch, "--ignore-scripts"]
        command += ["--fetch-retries=0", "--loglevel=error", "--no-update-notifier"]
        try:
            subprocess.run(command, capture_output=True, text=True, check=True, timeout=NPM_LIMIT_S)
            with tarfile.open(next(Path(scratch).iterdir())) as archive:
                members = {name: archive.extractfile(f"package/{name}") for name in SHA256}
                return {name: file.read() if file else b"" for name, file in members.items()}
        except FileNotFoundError:
            reason = "npm is not installed"
        except subprocess.TimeoutExpired:
            reason = f"npm took more than {NPM_LIMIT_S} s"
        except subprocess.CalledProcessError as error:
            reason = error.stderr.strip().partition("\n")[0] or "npm failed"
        except (OSError, KeyError, StopIteration, tarfile.TarError):
            reason = "npm did not deliver that package"
    raise TriageError(f"could not get {PACKAGE}: {reason}")


def _checked(files: dict[str, bytes], origin: str) -> dict[str, bytes]:
    for name, content in files.items():
        if hashlib.sha256(content).hexdigest() != SHA256[name]:
            raise TriageError(f"{origin}: {name} does not have the checksum of {PACKAGE}")
    return files
