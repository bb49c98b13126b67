// Finds the `purlin` program. A project's own folder is searched only if the setting says so.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";

export function findBinary(setting: string, firstFolder: string): string | undefined {
  const name = setting.replace(/^~(?=[/\\])/, () => homedir()) || "purlin";
  // An editor that was started from a desktop often lacks the shell's PATH.
  const installed = [".local", ".cargo"].map((prefix) => join(homedir(), prefix, "bin"));
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...installed];
  const paths = /[/\\]/.test(name)
    ? [resolve(firstFolder, name)]
    : folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, name));
  const endings = process.platform === "win32" ? [".exe", ""] : [""];
  return paths.flatMap((path) => endings.map((ending) => path + ending)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
