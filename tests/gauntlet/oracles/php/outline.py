"""The project's declarations and which of them must keep one name, from what outline.php prints."""

import json
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from gauntlet import Token


def project_files() -> list[str]:
    return sorted(str(it) for it in Path().rglob("*.php") if it.parts[0] != "vendor")


def run_php(script: str, paths: list[str]) -> str:
    command = ["php", "-d", "display_errors=0", str(Path(__file__).with_name(script)), *paths]
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True
    ).stdout.decode()


@dataclass(eq=False)
class Declaration:
    token: Token
    name: str
    kind: str
    is_private: bool
    parameters: list["Declaration"]
    function: "Declaration | None" = None
    holder: "Class | None" = None

    def key(self) -> tuple[str, str]:
        return self.kind, self.name.lower() if self.kind == "method" else self.name


@dataclass(eq=False)
class Class:
    is_trait: bool
    supertypes: list[str]
    members: list[Declaration] = field(default_factory=list)


class Outline:
    def __init__(self) -> None:
        printed = json.loads(run_php("outline.php", project_files()))
        self.files: list[str] = printed["files"]
        self.declarations: list[Declaration] = []
        self.classes: list[Class] = []
        self.named: dict[str, list[Class]] = {}
        self.outside: dict[str, set[tuple[str, str]]] = {
            it["name"].lower(): {
                (kind, name.lower() if kind == "method" else name) for kind, name in it["members"]
            }
            for it in printed["outside"]
        }
        for function in printed["functions"]:
            self.declare(function["path"], function)
        for entry in printed["classes"]:
            holder = Class(entry["trait"], [it.lower() for it in entry["supertypes"]])
            self.classes.append(holder)
            self.named.setdefault(entry["name"].lower(), []).append(holder)
            if entry["token"]:
                self.declare(entry["path"], entry["token"])
            holder.members = [self.declare(entry["path"], it) for it in entry["members"]]
            for member in holder.members:
                member.holder = holder
        self.lineage = cache(self.find_lineage)

    def declare(self, path: str, entry: dict[str, Any]) -> Declaration:
        lines = Path(path).read_bytes()[: entry["offset"]].decode().split("\n")
        parameters = [self.declare(path, it) for it in entry.get("parameters", [])]
        token = Token(path, len(lines), len(lines[-1]) + 1)
        declaration = Declaration(token, entry["name"], entry["kind"], entry["private"], parameters)
        for parameter in parameters:
            parameter.function = declaration
        self.declarations.append(declaration)
        return declaration

    def find_lineage(self, holder: Class) -> list[Class]:
        lineage = [holder]
        for known in lineage:
            lineage += [
                it for name in known.supertypes for it in self.named.get(name, []) if it not in lineage
            ]
        return lineage

    def lineages_with(self, member: Declaration) -> list[list[Class]]:
        """Those of the classes that have or inherit a member, if another can override it."""
        if not member.holder or not is_overridable(member):
            return []
        return [self.lineage(it) for it in self.classes if member.holder in self.lineage(it)]

    def ties(self, declaration: Declaration) -> list[Declaration]:
        """Its overrides, their parameters of the same name, and the other meaning of a promoted parameter."""
        ties = [it for it in self.declarations if it.token == declaration.token]
        if declaration.function:
            parameters = [it for function in self.family(declaration.function) for it in function.parameters]
            return ties + [it for it in parameters if it.name == declaration.name]
        members = [
            it for lineage in self.lineages_with(declaration) for holder in lineage for it in holder.members
        ]
        return ties + [it for it in members if it.key() == declaration.key() and is_overridable(it)]

    def family(self, declaration: Declaration) -> list[Declaration]:
        family = [declaration]
        for member in family:
            family += [it for it in dict.fromkeys(self.ties(member)) if it not in family]
        return family

    def is_tied_outside(self, member: Declaration) -> bool:
        names = {name for lineage in self.lineages_with(member) for it in lineage for name in it.supertypes}
        return any(member.key() in self.outside.get(name, ()) for name in names)


def is_overridable(member: Declaration) -> bool:
    is_of_trait = member.holder is not None and member.holder.is_trait
    return member.name != "__construct" and (is_of_trait or not member.is_private)
