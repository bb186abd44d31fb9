"""Pack what static/worker.js loads: Pyodide, triage's own modules, their libraries and the base."""

from __future__ import annotations

import ast
import gzip
import hashlib
import io
import json
import lzma
import re
import zipfile
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import triage
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.checkout import DATABASE, bundled

# A diagnosis runs everything else in the package.
LEFT_OUT = (
    "authoring",
    "bot",
    "bundled",
    "capture",
    "cli",
    "evaluation",
    "experiment",
    "lab",
    "site",
)
# Pyodide cannot load compiled code. Libraries with a fallback use it; the rest fail to import.
_UNUSABLE = re.compile(r"__pycache__|\.(?:so|pyd|dylib|dll|pyi|c|h|db)(?:[.-]|$)")


class Engine(NamedTuple):
    files: dict[str, bytes]  # by address
    manifest: dict[str, Any]  # tells the worker each part's address and size


def pack_engine(pyodide: dict[str, bytes], base: KnowledgeBase) -> Engine:
    """The files under engine/, compressed here since many static servers would not do it.

    The browser undoes gzip itself; the smaller xz has to wait for Python.
    """
    with zipfile.ZipFile(io.BytesIO(pyodide["python_stdlib.zip"])) as archive:
        standard_library = {name: archive.read(name) for name in archive.namelist()}
    parts = {
        "loader": ("pyodide.js", pyodide["pyodide.mjs"]),  # not every server knows .mjs
        "module": ("pyodide.asm.js", pyodide["pyodide.asm.mjs"]),
        "wasm": ("pyodide.asm.wasm.gzip", _gzip(pyodide["pyodide.asm.wasm"])),
        "stdlib": ("python_stdlib.zip.gzip", _gzip(_zip(standard_library))),
        "triage": ("triage.zip.xz", lzma.compress(_zip(engine_files(base)))),
    }
    engine = Engine({}, {"info": json.loads(pyodide["pyodide-lock.json"])["info"]})
    for part, (name, content) in parts.items():
        # An address that changes with the content can be cached for ever.
        address = f"engine/{hashlib.sha256(content).hexdigest()[:12]}-{name}"
        engine.files[address] = content
        engine.manifest[part] = {"address": address, "size": len(content)}
    return engine


def engine_files(base: KnowledgeBase) -> dict[str, bytes]:
    """A site-packages folder, by path, in which `base` is the built-in knowledge."""
    package, site = Path(triage.__file__).parent, Path(bundled("site"))
    own = {
        f"triage/{name}": path
        for name, path in _below(package)
        if name.partition("/")[0] not in LEFT_OUT or name in ("site/__init__.py", "site/worker.py")
    }
    imported = _imports(path for path in own.values() if path.suffix == ".py")
    libraries = _libraries(imported - {"triage"})
    templates = {
        f"triage/bundled/site/{name}": path
        for name, path in _below(site)
        if name.startswith("templates/") or name.endswith(".css")
    }
    paths = own | templates | libraries
    database = f"triage/{Path(DATABASE).relative_to(package).as_posix()}"
    return {name: paths[name].read_bytes() for name in paths} | {database: _database(base)}


def _database(base: KnowledgeBase) -> bytes:
    connection = base.copy()
    connection.execute("update entries set file = id where private")  # a path of this machine
    connection.commit()
    connection.execute("vacuum")
    return connection.serialize()


def _below(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not _UNUSABLE.search(name):
            yield name, path


def _imports(sources: Iterable[Path]) -> set[str]:
    """The top-level packages that these files import, inside functions too."""
    names = []
    for node in (node for path in sources for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _libraries(imported: set[str]) -> dict[str, Path]:
    """The files of the installed distributions that provide these packages, and of their needs."""
    providers = metadata.packages_distributions()
    wanted = [name for package in imported for name in providers.get(package, ())]
    files = {}
    for name in wanted:  # grows as requirements are found
        for distribution in metadata.distributions(name=name):
            needs = [
                row for row in distribution.requires or () if "extra" not in row.partition(";")[2]
            ]
            wanted += {re.split(r"[^\w.-]", row)[0] for row in needs} - set(wanted)
            for file in distribution.files or ():
                path = Path(file.locate())
                if _belongs_in_browser(file) and path.is_file():
                    files[file.as_posix()] = path
            break  # the first on the path is the one that Python imports
    return files


def _belongs_in_browser(file: PurePath) -> bool:
    """Of a distribution's records only the licence goes along; others name this machine's paths."""
    if file.parts[0].endswith(".dist-info"):
        return bool(re.search("(?i)licen[cs]e|copying|notice", file.as_posix()))
    return file.parts[0] != ".." and not _UNUSABLE.search(file.as_posix())


def _zip(files: dict[str, bytes]) -> bytes:
    """Stored and undated: compressing the whole is smaller, and equal files give an equal zip."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name])
    return buffer.getvalue()


def _gzip(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=6, mtime=0)
