"""Widgets for Jupyter."""

import importlib
import re
from pathlib import Path
from typing import Any


def __getattr__(name: str) -> Any:
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        if re.search(rf"(?m)^(def|class) {name}\b", path.read_text(encoding="utf-8")):
            parts = path.relative_to(Path(__file__).parent).with_suffix("").parts
            return getattr(importlib.import_module(".".join((__name__, *parts))), name)
    raise AttributeError(name)
