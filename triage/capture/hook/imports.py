"""Run a function just before or just after the job imports a module, without importing it."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class ImportWatcher:
    """A finder for `sys.meta_path`. It leaves the finding to the others."""

    def __init__(self) -> None:
        self.before: dict[str, Callable[[], None]] = {}
        self._after: dict[str, list[Callable[[Any], None]]] = {}
        self._finding: set[str] = set()
        sys.meta_path.insert(0, self)

    def after(self, name: str, action: Callable[[Any], None]) -> None:
        if name in sys.modules:
            action(sys.modules[name])
        else:
            self._after.setdefault(name, []).append(action)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name in self.before:
            self.before.pop(name)()
        if name not in self._after or name in self._finding:
            return None
        self._finding.add(name)  # another finder may ask all the finders again
        try:
            finders = [each for each in sys.meta_path if hasattr(each, "find_spec")]
            spec = next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)
        finally:
            self._finding.discard(name)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = Loader(spec, self._after)  # type: ignore[assignment]
        return spec


class Loader:
    """Stands for a module's loader until the module runs."""

    def __init__(self, spec: Any, after: dict[str, list[Callable[[Any], None]]]) -> None:
        self._spec, self._loader, self._after = spec, spec.loader, after

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = self._spec.loader = self._loader
        actions = self._after.pop(self._spec.name, ())
        self._loader.exec_module(module)
        for action in actions:
            action(sys.modules.get(self._spec.name, module))  # cv2 replaces itself
