"""The words of a file's code, comments and macro bodies. Strings and other directives have none."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from gauntlet import Token

PIECE = re.compile(
    r"""(?P<comment>//(?:\\\n|[^\n])*|/\*.*?\*/)
    | (?:u8|[uUL])?(?:R"(?P<delimiter>[^(\s]*)\(.*?\)(?P=delimiter)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')
    | \d(?:'?\w|\.)*
    | (?P<word>\w+)
    | ^[ \t]*\#[ \t]*(?:(?P<define>define)[ \t]+\w+(?P<parameters>\([^)]*\))?|(?P<directive>\w*))
    | \\\n
    | (?P<end>\n)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
WORD = re.compile(r"\w+")


class Setting(Enum):
    CODE = "code"
    COMMENT = "comment"
    MACRO_BODY = "macro body"


class Word(NamedTuple):
    token: Token
    name: str
    setting: Setting


def starts_in(text: str) -> Iterator[tuple[int, str, Setting]]:
    setting: Setting | None = Setting.CODE
    parameters: list[str] = []
    for piece in PIECE.finditer(text):
        if piece["comment"]:
            yield from ((it.start(), it[0], Setting.COMMENT) for it in WORD.finditer(text, *piece.span()))
        elif piece["define"]:
            setting, parameters = Setting.MACRO_BODY, WORD.findall(piece["parameters"] or "")
        elif piece["directive"] is not None:
            setting = setting if text[piece.start() - 2 : piece.start()] == "\\\n" else None
        elif piece["end"]:
            setting, parameters = Setting.CODE, []
        elif piece["word"] and setting and piece["word"] not in parameters:
            yield piece.start(), piece["word"], setting


def words_of(path: str, text: str) -> Iterator[Word]:
    line, counted = 1, 0
    for start, name, setting in starts_in(text):
        line, counted = line + text.count("\n", counted, start), start
        yield Word(Token(path, line, start - text.rfind("\n", 0, start)), name, setting)
