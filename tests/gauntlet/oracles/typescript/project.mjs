// The project in the current folder, as the language service sees it.

import path from "node:path";
import ts from "typescript";

/** @typedef {{ path: string, line: number, column: number }} Token */

export class Project {
  #edition = 0;
  /** @type {Set<string>} */
  #changed = new Set();
  /** @type {ts.SemanticDiagnosticsBuilderProgram | undefined} */
  #checked;

  constructor() {
    const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
    const { options, fileNames, errors } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
    if (errors.length > 0) throw new Error(errors.map(describe).join("\n"));
    this.fileNames = fileNames;
    this.service = ts.createLanguageService({
      ...ts.sys,
      useCaseSensitiveFileNames: () => true,
      getCompilationSettings: () => options,
      getDefaultLibFileName: ts.getDefaultLibFilePath,
      getProjectVersion: () => String(this.#edition),
      getScriptFileNames: () => fileNames,
      getScriptVersion: (name) => String(this.#changed.has(name) ? this.#edition : 0),
      getScriptSnapshot: (name) => {
        const text = ts.sys.readFile(name);
        return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
      },
    });
  }

  get program() {
    return /** @type {ts.Program} */ (this.service.getProgram());
  }

  get files() {
    return this.fileNames.map((name) => this.file(name));
  }

  /** @param {string} name */
  file(name) {
    return /** @type {ts.SourceFile} */ (this.program.getSourceFile(path.resolve(name)));
  }

  /** @param {string[]} changed */
  errors(changed) {
    this.#edition += 1;
    this.#changed = new Set(changed.map((name) => path.resolve(name)));
    this.#checked = ts.createSemanticDiagnosticsBuilderProgram(this.program, {}, this.#checked);
    return [...this.#checked.getSyntacticDiagnostics(), ...this.#checked.getSemanticDiagnostics()].map(
      describe,
    );
  }
}

/** @type {(file: ts.SourceFile, offset: number) => Token} */
export function tokenAt(file, offset) {
  const { line, character } = file.getLineAndCharacterOfPosition(offset);
  const before = [...file.text.slice(offset - character, offset)];
  return { path: path.relative(".", file.fileName), line: line + 1, column: before.length + 1 };
}

/** @type {(file: ts.SourceFile, token: Token) => number} */
export function offsetOf(file, { line, column }) {
  const start = file.getPositionOfLineAndCharacter(line - 1, 0);
  return start + [...file.text.slice(start, start + 2 * column)].slice(0, column - 1).join("").length;
}

/** @param {ts.Diagnostic} diagnostic */
function describe({ file, start, messageText }) {
  const token = file && tokenAt(file, start ?? 0);
  const headline = typeof messageText === "string" ? messageText : messageText.messageText;
  // Long types are abridged by their length, so a longer name would make an old error look new.
  const steady = headline.replace(/'[^']*'/g, (quoted) => (/^'[\w$#.]*'$/.test(quoted) ? quoted : "'...'"));
  // Only the first few errors of a run get a suggestion, and with it another code.
  return `${token?.path}:${token?.line}: ${steady.replace(/ Did you mean .*/, "")}`;
}
