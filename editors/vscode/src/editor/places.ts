// Between the server's paths, lines and columns and the editor's folders and documents.

import { resolve } from "node:path";
import * as vscode from "vscode";
import type { Place } from "../protocol/reports";

export function projectFolders(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter((folder) => folder.uri.scheme === "file");
}

export function folderOf(uri: vscode.Uri): vscode.Uri {
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  if (!folder) throw new Error("Purlin works only on files in the folders of your workspace.");
  return folder.uri;
}

export function uriOf(folder: vscode.Uri, path: string): vscode.Uri {
  return vscode.Uri.file(resolve(folder.fsPath, path));
}

export function activeEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") throw new Error("Open a file of your project first.");
  return editor;
}

export async function goTo(folder: vscode.Uri, { path, line, column = 1 }: Place, preserveFocus = false) {
  const uri = uriOf(folder, path);
  if (!line) {
    const isFolder = (await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory;
    await vscode.commands.executeCommand(isFolder ? "revealInExplorer" : "vscode.open", uri);
    return;
  }
  const document = await vscode.workspace.openTextDocument(uri);
  const { lineNumber, text } = document.lineAt(Math.min(line, document.lineCount) - 1);
  // The server counts characters, and the editor UTF-16 units.
  const before = Array.from(text).slice(0, column - 1);
  const position = new vscode.Position(lineNumber, before.join("").length);
  const selection = new vscode.Range(position, position);
  await vscode.window.showTextDocument(document, { selection, preserveFocus });
}
