"""Finds the units that a change could break, and has clang check them."""

import re
import subprocess
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from database import Database
from gauntlet import Token
from lexing import WORD, Setting, Word, words_of
from reading import Reading
from symbols import Project

# A definition that a rename leaves behind has no prototype. The project's own are in the baseline.
CHECK = [
    "-fsyntax-only",
    "-ferror-limit=0",
    "-fno-show-column",
    "-fno-caret-diagnostics",
    "-fno-spell-checking",
]
CHECK += ["-Wno-everything", "-Werror=implicit-function-declaration", "-Werror=implicit-int"]
CHECK += ["-Wmissing-prototypes", "-Wundefined-internal", "-Wundefined-inline", "-Wvisibility"]
CHECK += ["-Wincompatible-pointer-types", "-Wint-conversion", "-Woverloaded-virtual"]
COMPLAINT = re.compile(r"^.*?: (?:fatal error|error|warning): .*$", re.MULTILINE)


class Compiler:
    def __init__(self, folder: Path, database: Database, reading: Reading, project: Project) -> None:
        self.folder, self.database, self.reading, self.project = folder, database, reading, project
        self.included = {unit: set(files) for unit, files in reading.included.items()}

    def errors(self, changed: list[str]) -> list[str]:
        errors: set[str] = set()
        for unit in self.units_to_check(changed):
            run = subprocess.run([*self.command, unit], capture_output=True, text=True, check=False)
            found = COMPLAINT.findall(run.stderr.replace(f"{Path.cwd()}/", ""))
            if run.returncode and not (changed and found):
                raise RuntimeError(f"{unit} cannot be checked:\n{run.stderr}")
            errors.update(it.removeprefix("./") for it in found)
        return sorted(errors)

    @cached_property
    def command(self) -> list[str]:
        header, precompiled = self.folder / "precompiled.h", self.folder / "precompiled.pch"
        if not header.exists():
            return [*self.database.command, *CHECK]
        build = [*self.database.header_command, "-fpch-instantiate-templates", header, "-o", precompiled]
        subprocess.run(build, check=True)
        return [*self.database.command, *CHECK, "-include-pch", str(precompiled)]

    def units_to_check(self, changed: list[str]) -> list[str]:
        reached = [unit for unit, files in self.included.items() if not changed or files & set(changed)]
        # A unit of C costs too little to be worth sparing.
        renamed = self.renamed_words(changed) if changed and self.database.is_cpp else None
        if not renamed:
            return reached
        names = {it.name for it in renamed if not self.is_parameter(it.token)}
        if any(self.may_be_used_unspelled(name, {it.token for it in renamed}) for name in names):
            return reached
        files = {*changed, *(it.token.path for name in names for it in self.spellings(name))}
        chosen = [unit for unit in reached if unit in files]
        for unit in sorted(reached, key=lambda it: Path(it).stat().st_size):
            if (files & self.included[unit]).difference(*(self.included[it] for it in chosen)):
                chosen.append(unit)
        return chosen

    def renamed_words(self, changed: list[str]) -> list[Word] | None:
        """The words of code that differ, as they were. None if the change is not word for word."""
        renamed: list[Word] = []
        for path in changed:
            versions = self.folder / "original" / path, Path(path)
            if not all(map(Path.exists, versions)):
                return None
            texts = [it.read_text(encoding="utf-8") for it in versions]
            before, after = (list(words_of(path, it)) for it in texts)
            if len(before) != len(after) or WORD.sub("_", texts[0]) != WORD.sub("_", texts[1]):
                return None
            renamed += [old for old, new in zip(before, after, strict=True) if old.name != new.name]
        return [it for it in renamed if it.setting != Setting.COMMENT]

    def is_parameter(self, token: Token) -> bool:
        return token in self.reading.meanings and self.reading.meanings[token].kind == "parameter"

    def spellings(self, name: str) -> Iterator[Word]:
        words = self.project.names[name].words if name in self.project.names else []
        return (it for it in words if it.setting != Setting.COMMENT)

    def may_be_used_unspelled(self, name: str, renamed: set[Token]) -> bool:
        """Whether a unit that does not spell the name could reach it through a macro or a template."""
        if name not in self.project.names or name in self.outside_words:
            return True
        namesakes = self.project.names[name]
        in_headers = [it for it in self.spellings(name) if it.token.path not in self.included]
        if any(it.setting == Setting.MACRO_BODY for it in in_headers):
            return True
        touched = {it for token in renamed & namesakes.targets.keys() for it in namesakes.candidates(token)}
        return any(
            self.project.doubt(namesakes, token)
            or token in self.project.loose_overrides
            or (token not in renamed and namesakes.candidates(token) & touched)
            for token, _, _ in in_headers
            if token in namesakes.meanings
        )

    @cached_property
    def outside_words(self) -> set[str]:
        """What the headers that clangd did not read spell, such as `begin` and `value_type`."""
        unread = set().union(*self.included.values()) - set(self.reading.files)
        texts = ((self.folder / "original" / it).read_text(errors="replace") for it in unread)
        return {it.name for text in texts for it in words_of("", text) if it.setting != Setting.COMMENT}
