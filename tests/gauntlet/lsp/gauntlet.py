"""The gauntlet's questions and answers, as docs/gauntlet.md describes them."""

import json
import sys
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

OUTSIDE = "a declaration outside the project would have to be renamed too"
THROUGH_OUTSIDE = "related only through a declaration outside the project"
UNRESOLVED = "the tool resolves it to nothing"


class Token(NamedTuple):
    """Where a name starts. The path is absolute if it is outside the project."""

    path: str
    line: int
    column: int


@dataclass
class Family:
    tokens: set[Token]
    refusal: str | None = None
    apart: dict[Token, str] = field(default_factory=dict)


class Oracle(Protocol):
    def survey(self) -> tuple[list[str], list[tuple[Token, str, str]]]:
        """The files analysed, and each declaration with its name and kind."""
        ...

    def family(self, declaration: Token, name: str, kind: str, new_name: str) -> Family: ...

    def check(self, changed: list[str]) -> list[str]: ...


def serve(oracle: Oracle) -> None:
    for line in sys.stdin:
        print(json.dumps(answer(oracle, json.loads(line))), flush=True)


def answer(oracle: Oracle, question: dict[str, Any]) -> dict[str, Any]:
    match question["ask"]:
        case "survey":
            files, found = oracle.survey()
            declarations = [{**token._asdict(), "name": name, "kind": kind} for token, name, kind in found]
            return {"files": files, "declarations": declarations}
        case "family":
            token = Token(question["path"], question["line"], question["column"])
            family = oracle.family(token, question["name"], question["kind"], question["newName"])
            return {
                "tokens": [token._asdict() for token in sorted(family.tokens)],
                "refusal": family.refusal,
                "apart": [{**token._asdict(), "rule": rule} for token, rule in family.apart.items()],
            }
        case "check":
            return {"errors": oracle.check(question["changed"])}
        case other:
            raise ValueError(f"no such question: {other}")
