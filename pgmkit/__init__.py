"""Graphical models, from d-separation to gene networks."""

import importlib
import pkgutil
from typing import Any

from pgmkit._version import __version__ as __version__


def __getattr__(name: str) -> Any:
    packages = [module.name for module in pkgutil.iter_modules(__path__)]
    if name in packages:
        return importlib.import_module(f"pgmkit.{name}")
    if not name.startswith("_"):
        from pathlib import Path
        from re import search

        root = Path(__file__).parent
        for path in sorted(root.rglob("*.py"), key=lambda p: len(p.parts)):
            if path.parent.name in ("course", "widgets", "plot", "cli", "datasets"):
                continue
            if search(rf"(?m)^(def|class) {name}\b", path.read_text(encoding="utf-8")):
                parts = path.relative_to(root).with_suffix("").parts
                module = ".".join(("pgmkit", *parts)).removesuffix(".__init__")
                globals()[name] = getattr(importlib.import_module(module), name)
                return globals()[name]
    raise AttributeError(name)
