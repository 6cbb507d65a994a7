"""Reads a Go template, and refuses a broken one in Go's words."""

import re
from dataclasses import dataclass, field
from typing import NoReturn

from dexterm_fakes.ollama.errors import Rejected
from dexterm_fakes.ollama.gojson import quote

_GO_FUNCTIONS = "and call eq ge gt html index js le len lt ne not or print printf println slice urlquery"
OLLAMA_FUNCTIONS = ("json", "currentDate", "yesterdayDate", "toTypeScriptType")
FUNCTIONS = (*_GO_FUNCTIONS.split(), *OLLAMA_FUNCTIONS)
_BLOCKS = ("if", "range", "with", "define", "block")
_KEYWORDS = (*_BLOCKS, "else", "end", "template", "break", "continue")
_OPENING = re.compile(r"\{\{(-\s)?")
_COMMENT_END = re.compile(r"\*/(?:\s-\}\}\s*|\}\})")
_WORD = re.compile(
    r"(?P<close>\s+-\}\}\s*|\}\})|(?P<space>\s+)|(?P<text>\"(?:\\.|[^\"\\\n])*\"|`[^`]*`|'(?:\\.|[^'\\\n])')"
    r"|(?P<number>[+-]?\d[\w.]*)|(?P<name>[$.][\w.]*|\w+)|:=|.",
    re.S,
)
_NAME_ENDS = re.compile(r"[\s.,|:()]|\}\}|$")
_UNTERMINATED = {'"': "quoted string", "`": "raw quoted string", "'": "character constant"}


@dataclass
class Word:
    text: str
    at: int


# Commands that each feed the next. A command is its words, and the pipelines that it has in brackets.
Pipeline = list[list["Word | Pipeline"]]


@dataclass
class Action:
    """What stands between {{ and }}, with the nodes that it governs if it opens a block."""

    keyword: str
    variables: list[str] = field(default_factory=list)
    pipeline: Pipeline = field(default_factory=list)
    body: list["str | Action"] = field(default_factory=list)
    otherwise: list["str | Action"] = field(default_factory=list)


def parse(source: str) -> list[str | Action]:
    parser = _Parser(source)
    try:
        nodes, ending = parser.nodes()
    except RecursionError:
        parser.fail("max expression depth exceeded")
    if ending:
        parser.fail(f"unexpected {{{{{ending}}}}}")
    return nodes


class _Parser:
    def __init__(self, source: str) -> None:
        self.source, self.at, self.action_at = source, 0, 0
        self.variables, self.loops = ["$"], 0

    def nodes(self) -> tuple[list[str | Action], str]:
        """Up to an `else` or `end`, which is returned too, or else to the end of the source."""
        nodes: list[str | Action] = []
        while opening := _OPENING.search(self.source, self.at):
            text = self.source[self.at : opening.start()]
            nodes.append(text.rstrip() if opening[1] else text)
            self.at = self.action_at = opening.end()
            if self.source.startswith("/*", self.at):
                self.skip_comment()
                continue
            keyword = self.keyword()
            if keyword == "end" or (keyword == "else" and self.peek() not in ("if", "with")):
                self.close(keyword)
            if keyword in ("end", "else"):
                return nodes, keyword
            nodes.append(self.action(keyword))
        nodes.append(self.source[self.at :])
        self.at = len(self.source)
        return nodes, ""

    def skip_comment(self) -> None:
        if (end := self.source.find("*/", self.at + 2)) < 0:
            self.fail("unclosed comment")
        if not (closing := _COMMENT_END.match(self.source, end)):
            self.fail("comment ends before closing delimiter")
        self.at = closing.end()

    def keyword(self) -> str:
        return self.word()[0] if self.peek() in _KEYWORDS else ""

    def action(self, keyword: str) -> Action:
        if keyword in ("break", "continue"):
            self.close(f"{{{{{keyword}}}}}")
            if not self.loops:
                self.fail(f"{{{{{keyword}}}}} outside {{{{range}}}}")
            return Action(keyword)
        known = len(self.variables)
        action = Action(keyword, self.declarations(), self.pipeline(keyword or "command", "close"))
        if keyword not in _BLOCKS:
            return action
        self.loops += keyword == "range"
        action.body, ending = self.nodes()
        self.loops -= keyword == "range"
        if ending == "else" and self.source.endswith("else", 0, self.at):
            action.otherwise, ending = [self.action(self.keyword())], "end"
        elif ending == "else":
            action.otherwise, ending = self.nodes()
        if ending != "end":
            self.fail("expected end; found {{else}}" if ending else "unexpected EOF")
        del self.variables[known:]
        return action

    def declarations(self) -> list[str]:
        declared = re.compile(r"\s*(\$\w*)(?:\s*,\s*(\$\w*))?\s*:?=").match(self.source, self.at)
        if not declared:
            return []
        self.at = declared.end()
        names = [name for name in declared.groups() if name]
        self.variables += names
        return names

    def pipeline(self, context: str, closer: str) -> Pipeline:
        commands: Pipeline = [[]]
        while closer not in ((word := self.word()).lastgroup, word[0]):
            if word.lastgroup == "close":
                self.fail("unclosed left paren")
            if word[0] == ")":
                self.fail("unexpected right paren")
            if word[0] == "|" and commands[-1]:
                commands.append([])
            else:
                commands[-1].append(self.operand(word, "operand" if commands[-1] else context))
        if not commands[0]:
            self.fail(f"missing value for {context}")
        return [command for command in commands if command]

    def operand(self, word: re.Match[str], context: str) -> Word | Pipeline:
        text = word[0]
        if text == "(":
            return self.pipeline("parenthesized pipeline", ")")
        if not word.lastgroup or text in _KEYWORDS:
            self.fail(f"unexpected {f'<{text}>' if word.lastgroup else quote(text)} in {context}")
        if text.startswith("$") and (name := text.partition(".")[0]) not in self.variables:
            self.fail(f"undefined variable {quote(name)}")
        if (
            word.lastgroup == "name"
            and text[0] not in "$."
            and text not in (*FUNCTIONS, "true", "false", "nil")
        ):
            self.fail(f"function {quote(text)} not defined")
        if word.lastgroup == "text" and not _NAME_ENDS.match(self.source, self.at):
            self.fail(f"unexpected {quote(self.word()[0])} in operand")
        return Word(text, word.start())

    def close(self, context: str) -> None:
        if (word := self.word()).lastgroup != "close":
            self.fail(f"unexpected {quote(word[0])} in {context}")

    def peek(self) -> str:
        at, text = self.at, self.word()[0]
        self.at = at
        return text

    def word(self) -> re.Match[str]:
        while (word := _WORD.match(self.source, self.at)) and word.lastgroup == "space":
            self.at = word.end()
        if not word:
            begun = self.line(self.action_at)
            self.fail("unclosed action" + (f" started at :{begun}" if begun != self.line(self.at) else ""))
        if word[0] in _UNTERMINATED:
            self.fail(f"unterminated {_UNTERMINATED[word[0]]}")
        if word.lastgroup == "name" and not _NAME_ENDS.match(self.source, word.end()):
            following = self.source[word.end()]
            self.fail(f"bad character U+{ord(following):04X} '{following}'")
        self.at = word.end()
        return word

    def line(self, at: int) -> int:
        return self.source.count("\n", 0, at) + 1

    def fail(self, problem: str) -> NoReturn:
        raise Rejected(500, f"template: :{self.line(self.at)}: {problem}")
