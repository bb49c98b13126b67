"""The compilation database that `prepare` writes, in which every unit has the same command."""

import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple


class Database(NamedTuple):
    command: list[str]
    units: list[str]

    @property
    def is_cpp(self) -> bool:
        return "++" in self.command[0]

    @property
    def header_command(self) -> list[str]:
        return [*self.command, "-x", "c++-header" if self.is_cpp else "c-header"]

    def files_of(self, unit: str) -> list[str]:
        """The unit and all that it includes, in order. A path outside the project is absolute."""
        rule = subprocess.run([*self.command, "-M", unit], stdout=subprocess.PIPE, text=True, check=True)
        files = (Path(os.path.realpath(it)) for it in rule.stdout.split()[1:] if it != "\\")
        root = Path.cwd()
        return [str(it.relative_to(root) if it.is_relative_to(root) else it) for it in files]


def read_database(folder: Path) -> Database:
    entries = json.loads((folder / "compile_commands.json").read_text())
    return Database(entries[0]["arguments"][:-2], [os.path.relpath(it["file"]) for it in entries])
