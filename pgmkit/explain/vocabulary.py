"""Concepts: named groups of features, or of other concepts."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pgmkit._messages import as_names, unknown


@dataclass(frozen=True)
class Concept:
    """Features that vary together. A single feature is a concept without members."""

    name: Hashable
    columns: tuple[int, ...]
    members: tuple["Concept", ...] = ()

    @classmethod
    def of(cls, name: Hashable, members: Sequence["Concept"]) -> "Concept":
        if not members:
            raise ValueError(f"The concept {name!r} is empty. Give it at least one feature.")
        return cls(name, tuple(sorted({j for m in members for j in m.columns})), tuple(members))


class Vocabulary:
    """Every name that can be explained. `top` holds the concepts that no other one contains."""

    def __init__(self, features: Sequence[Hashable], given: Mapping[Any, Any] | None) -> None:
        if not isinstance(given, Mapping | None):
            raise ValueError("A vocabulary maps names to features, as in {'size': ['a', 'b']}.")
        self._known = {name: Concept(name, (j,)) for j, name in enumerate(features)}
        self._members: dict[Hashable, list[Hashable]] = {}
        for name, members in (given or {}).items():
            self._define(name, members)
        inner = {member for members in self._members.values() for member in members}
        for name in self._members:
            self._resolve(name, ())
        self.top = [self[name] for name in given or features if name not in inner]

    def __getitem__(self, name: Hashable) -> Concept:
        if name not in self._known:
            raise unknown(name, list(self._known), "feature or concept")
        return self._known[name]

    def choose(self, wanted: Any) -> list[Concept]:
        """A name, or a list of names and coalitions, or a mapping that names its coalitions."""
        if isinstance(wanted, Mapping):
            chosen = [self._coalition(members, name) for name, members in wanted.items()]
        else:
            items = wanted if isinstance(wanted, list) else as_names(wanted)
            chosen = [
                self._coalition(item) if isinstance(item, list | tuple | set) else self[item]
                for item in items
            ]
        if not chosen:
            raise ValueError("Name at least one feature or concept to explain.")
        return list(dict.fromkeys(chosen))

    def _coalition(self, members: Any, name: Hashable | None = None) -> Concept:
        names = as_names(members)
        name = " + ".join(map(str, names)) if name is None else name
        return Concept.of(name, [self[member] for member in names])

    def _define(self, name: Hashable, members: Any) -> None:
        if name in self._known and as_names(members) == [name]:
            return
        if name in self._known or name in self._members:
            raise ValueError(f"{name!r} is already a feature or a concept. Choose another name.")
        self._members[name] = []
        for part in members if isinstance(members, list | tuple) else [members]:
            self._members[name] += as_names(part)
            if isinstance(part, Mapping):
                for inner, its_members in part.items():
                    self._define(inner, its_members)

    def _resolve(self, name: Hashable, above: tuple[Hashable, ...]) -> Concept:
        if name in above:
            raise ValueError(f"The concept {name!r} contains itself. Take it out of {above[-1]!r}.")
        if name not in self._known:
            if name not in self._members:
                error = unknown(name, [*self._known, *self._members], "feature or concept")
                raise ValueError(f"In the concept {above[-1]!r}: {error}")
            members = [self._resolve(member, (*above, name)) for member in self._members[name]]
            self._known[name] = Concept.of(name, members)
        return self._known[name]
