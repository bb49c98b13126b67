// Catches the commands of the server's code actions and lenses, to ask and to show in the editor's own ways.

import * as vscode from "vscode";
import { CodeActionRequest, CodeActionTriggerKind, Command } from "vscode-languageclient";
import type { Chat } from "../chat/chat";
import { inert, reportingFailure } from "../editor/notifications";
import { activeEditor, folderOf } from "../editor/places";
import type { Report } from "../protocol/reports";
import type { Input, Subject } from "../protocol/requests";
import type { Task } from "../protocol/tasks";
import type { Server } from "../server/server";
import { affectedTests, outlineOf } from "./outline";
import { refactor } from "./refactoring";
import type { ResultTree } from "./tree";

type Argument = Subject & Partial<Task> & { folder?: string; input?: Input };
type Handler = (params: Argument, folder: vscode.Uri, wantsPreview: boolean) => Promise<unknown>;

export class Actions {
  private readonly handlers: Partial<Record<string, Handler>> = {
    "purlin.run": (params, folder) => this.chat.run({ task: "", ...params }, folder),
    "purlin.rename": (params, folder, wantsPreview) =>
      refactor(this.server, this.tree, { kind: "rename", folder, params, wantsPreview }),
    "purlin.signature": (params, folder, wantsPreview) =>
      refactor(this.server, this.tree, { kind: "signature", folder, params, wantsPreview }),
    "purlin.impact": (params, folder) => this.report("impact", folder, params),
    "purlin.callers": (params, folder) => this.report("callers", folder, params),
    "purlin.missingImpls": (params, folder) => this.report("missingImpls", folder, params),
    "purlin.affectedTests": async (params, folder) =>
      this.tree.show(affectedTests(await this.server.request("purlin/impact", folder, params)), folder),
  };

  constructor(
    private readonly server: Server,
    private readonly tree: ResultTree,
    private readonly chat: Chat,
  ) {
    server.middleware.executeCommand = (command, values: unknown[], next): unknown => {
      const [argument] = values;
      const isCaught = command in this.handlers && typeof argument === "object" && argument !== null;
      return isCaught
        ? reportingFailure(() => this.carryOut(command, argument, false))
        : next(command, values);
    };
  }

  /** Takes the code action of this title, so that the palette and the menu cannot differ. */
  async atCursor(title: string, needs: string, wantsPreview = false): Promise<void> {
    const { document, selection } = activeEditor();
    const client = await this.server.running();
    const offered = await client.sendRequest(CodeActionRequest.type, {
      textDocument: { uri: String(document.uri) },
      range: client.code2ProtocolConverter.asRange(selection),
      context: { diagnostics: [], triggerKind: CodeActionTriggerKind.Invoked },
    });
    const command = offered?.find((action) => action.title.startsWith(title))?.command;
    if (!Command.is(command)) throw new Error(`Put the cursor on ${needs}, in a file of your workspace.`);
    await this.carryOut(command.command, command.arguments?.[0] as Argument, wantsPreview);
  }

  async report(
    kind: "impact" | "callers" | "missingImpls" | "verify" | "deadCode" | "testGaps",
    folder: vscode.Uri,
    subject: Subject = {},
  ): Promise<void> {
    const report = await this.server.request(`purlin/${kind}`, folder, subject);
    const outline = outlineOf({ ...report, kind } as Report);
    if (outline) await this.tree.show(outline, folder);
  }

  private async carryOut(command: string, { input, ...params }: Argument, wantsPreview: boolean) {
    const folder = folderFor(params) ?? this.chat.folder;
    const typed = input ? await askFor(input) : {};
    if (typed) await this.handlers[command]?.({ ...params, ...typed }, folder, wantsPreview);
  }
}

function folderFor({ folder, textDocument, focus }: Argument): vscode.Uri | undefined {
  if (folder) return vscode.Uri.parse(folder);
  if (textDocument) return folderOf(vscode.Uri.parse(textDocument.uri));
  return focus?.[0] && vscode.workspace.getWorkspaceFolder(vscode.Uri.file(focus[0].path))?.uri;
}

/** The field to add to the argument, or `undefined` if the user gives up. */
async function askFor({ field, title, initial, prefix }: Input): Promise<Record<string, string> | undefined> {
  const typed = (await vscode.window.showInputBox({ prompt: inert(title), value: initial ?? "" }))?.trim();
  return typed && typed !== initial ? { [field]: (prefix ?? "") + typed } : undefined;
}
