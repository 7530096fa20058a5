"""Lua's tokens, as versions 5.1 to 5.4 read them."""

import re
from functools import lru_cache
from typing import List, Match, NamedTuple, Pattern, Union

LUA_VERSIONS = ("5.1", "5.2", "5.3", "5.4")
_KEYWORDS = re.compile(
    "and|break|do|else|elseif|end|false|for|function|if|in|local|nil|not|or|repeat|return|then|true|until|while"
)
_NEWLINE = re.compile(r"\r\n|\n\r|[\r\n]")
_DECIMAL = re.compile(r"(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")
_HEXADECIMAL = re.compile(r"0[xX]([\da-fA-F]+(\.[\da-fA-F]*)?|\.[\da-fA-F]+)([pP][+-]?\d+)?")
_ESCAPE = re.compile(r"\\(\d{1,3}|x[\da-fA-F]{2}|u\{[\da-fA-F]+\}|z\s*|\r\n|\n\r|.)", re.S | re.A)
_SIMPLE_ESCAPES = dict(zip("abfnrtv\\\"'\n\r", "\a\b\f\n\r\t\v\\\"'\n\n"))


class LuaSyntaxError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Token(NamedTuple):
    kind: str  # <name>, <string>, <number>, <eof>, or the keyword or symbol itself
    value: Union[str, float]
    line: int  # where it ends


@lru_cache(maxsize=None)
def _scanner(lua: str) -> Pattern[str]:
    if lua == "5.1":
        number = r"\.?\d[\d.]*(?:[eE][+-]?)?\w*"
    else:
        number = r"(?:\.?0[xX](?:[pP][+-]?|[\da-fA-F.])*|\.?\d(?:[eE][+-]?|[\da-fA-F.])*)"
        number += r"\w?" if lua >= "5.4" else ""
    skip = r"\\z\s*|" if lua >= "5.2" else ""
    strings = "|".join(rf"{quote}(?:[^{quote}\\\r\n]|{skip}\\\r\n|\\\n\r|\\.)*{quote}?" for quote in "\"'")
    symbols = r"\.\.\.?|[=~<>]=" + ("|::" if lua >= "5.2" else "") + ("|//|<<|>>" if lua >= "5.3" else "")
    return re.compile(
        rf"[ \t\f\v]*(?:(?P<word>[A-Za-z_]\w*)|(?P<newline>{_NEWLINE.pattern})|(?P<long>(?:--)?\[=*\[)"
        rf"|(?P<comment>--[^\r\n]*)|(?P<number>{number})|(?P<string>{strings})|(?P<symbol>{symbols}|.)|\Z)",
        re.S | re.A,
    )


def tokens(text: str, lua: str) -> List[Token]:
    if text.startswith("\ufeff"):
        if lua == "5.1":
            raise LuaSyntaxError(1, "the file starts with a byte order mark; save it as UTF-8 without one")
        text = text[1:]
    position = len(text.partition("\n")[0]) if text.startswith("#") else 0
    scan, line = _scanner(lua).match, 1
    found: List[Token] = []
    while True:
        match = scan(text, position)
        if match is None or match.lastgroup is None:
            return [*found, Token("<eof>", "<eof>", line)]
        kind, position = match.lastgroup, match.end()
        word = match.group(kind)
        if kind == "word":
            reserved = _KEYWORDS.fullmatch(word) or (word == "goto" and lua >= "5.2")
            found.append(Token(word if reserved else "<name>", word, line))
        elif kind == "symbol":
            found.append(Token(word, word, line))
        elif kind == "newline":
            line += 1
        elif kind == "number":
            found.append(Token("<number>", _number(word, line), line))
        elif kind == "string":
            value = _string(word, line, lua)
            line += len(_NEWLINE.findall(word))
            found.append(Token("<string>", value, line))
        elif kind == "long":
            body = _long_body(text, position, word, line, lua)
            position += len(body) + len(word.lstrip("-"))
            line += len(_NEWLINE.findall(body))
            if not word.startswith("-"):
                found.append(Token("<string>", re.sub(r"\A\n", "", _NEWLINE.sub("\n", body)), line))


def split_lines(text: str) -> List[str]:
    return _NEWLINE.split(text)


def _number(word: str, line: int) -> float:
    if _DECIMAL.fullmatch(word):
        return float(word)
    if not _HEXADECIMAL.fullmatch(word):
        raise LuaSyntaxError(line, f"malformed number near '{word[:30]}'")
    try:
        return float.fromhex(word)
    except OverflowError:
        return float("inf")


def _long_body(text: str, start: int, opening: str, line: int, lua: str) -> str:
    closing = "]" + "=" * opening.count("=") + "]"
    end = text.find(closing, start)
    if end < 0:
        raise LuaSyntaxError(line, f"'{opening}' is never closed; add '{closing}'")
    if lua == "5.1" and closing == "]]" and "[[" in text[start:end]:
        raise LuaSyntaxError(line, "[[ is nested inside [[ ]]; write the outer pair as [=[ ]=]")
    return text[start:end]


def _string(word: str, line: int, lua: str) -> str:
    body = word[1:-1]
    if len(word) < 2 or word[-1] != word[0] or (len(body) - len(body.rstrip("\\"))) % 2:
        raise LuaSyntaxError(line, f"unfinished string near {word[:30]}; close it on the same line")

    def unescape(match: Match[str]) -> str:
        escape = match.group(1)
        if escape[0] in _SIMPLE_ESCAPES:
            return _SIMPLE_ESCAPES[escape[0]]
        if escape[0] in "0123456789":
            if int(escape) <= 255:
                return chr(int(escape))
        elif lua == "5.1":
            return escape
        elif escape[0] == "z":
            return ""
        elif escape[0] == "x" and len(escape) == 3:
            return chr(int(escape[1:], 16))
        elif escape.startswith("u{") and lua >= "5.3":
            code = int(escape[2:-1], 16)
            if code <= (0x10FFFF if lua == "5.3" else 0x7FFFFFFF):
                return chr(min(code, 0x10FFFF))
        raise LuaSyntaxError(line, f"invalid escape sequence '\\{escape}'; a pattern escapes with %, as in %.")

    return _ESCAPE.sub(unescape, body)
