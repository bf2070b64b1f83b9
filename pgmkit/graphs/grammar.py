"""Lark parsers whose errors are ValueErrors that give the line and column."""

from collections.abc import Mapping
from typing import Any

MAX_CHARACTERS = 20_000_000


def make_parser(grammar: str) -> Any:
    from lark import Lark

    # LALR parsing does not recurse, so no depth of nesting can overflow the stack.
    return Lark(grammar, parser="lalr")


def error_at(token: Any, problem: str) -> ValueError:
    return ValueError(f"Line {token.line}, column {token.column}: {problem}")


def parse(parser: Any, text: str, words: Mapping[str, str]) -> Any:
    """The parse tree of a text. ``words`` describes the grammar's patterns to the reader."""
    from lark import UnexpectedCharacters, UnexpectedToken

    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"The text is longer than {MAX_CHARACTERS:,} characters, the limit.")
    offset: Any
    try:
        return parser.parse(text)
    except UnexpectedCharacters as error:
        offset, found, expected = error.pos_in_stream, repr(error.char), error.allowed
    except UnexpectedToken as error:
        offset, found = error.token.start_pos, repr(error.token[:30])
        expected = error.accepts or error.expected
        if error.token.type == "$END":
            offset, found = len(text.rstrip()), "the end of the text"

    literals = {t.name: repr(t.pattern.value) for t in parser.terminals if t.pattern.type == "str"}
    options = sorted({words.get(name) or literals.get(name, "") for name in expected or ()} - {""})
    *earlier, before = text[:offset].split("\n")
    after = text[offset : offset + 30].split("\n")[0]
    excerpt = "".join(c if c.isprintable() else " " for c in before[-40:] + after).rstrip()
    raise ValueError(
        f"Line {len(earlier) + 1}, column {len(before) + 1}: found {found}, but expected "
        f"{' or '.join(options) or 'nothing more'}.\n    {excerpt}\n    {' ' * len(before[-40:])}^"
    )
