"""The two collections that graph queries return."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Self, TypeVar

from pgmkit._messages import check_count, warn

T = TypeVar("T")

_SHOWN = 40


class NodeSet(frozenset):
    """A frozen set of names that prints, and iterates, in the order it was given."""

    _order: tuple[Hashable, ...]

    def __new__(cls, names: Iterable[Hashable] = ()) -> Self:
        order = tuple(dict.fromkeys(names))
        self = super().__new__(cls, order)
        self._order = order
        return self

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._order)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self._order)) + "}"


class Listing(list[T]):
    """A list of answers. ``truncated`` is True when a limit left some of them out."""

    truncated = False

    def __repr__(self) -> str:
        items = [repr(item) for item in self[:_SHOWN]]
        if len(self) > _SHOWN:
            items.append(f"... and {len(self) - _SHOWN:,} more")
        if self.truncated:
            items.append(f"... cut at the limit of {len(self):,}")
        one_line = ", ".join(items)
        return "[" + (one_line if len(one_line) < 70 else ",\n ".join(items)) + "]"


def take(answers: Iterable[T], limit: int | None, what: str) -> Listing[T]:
    """The first ``limit`` answers, with a warning if there are more."""
    if limit is None:
        return Listing(answers)
    check_count("limit", limit)
    found = Listing(islice(answers, limit + 1))
    if len(found) > limit:
        found.pop()
        found.truncated = True
        warn(f"The list of {what} was cut at {limit:,}. Raise limit= to get more.")
    return found
