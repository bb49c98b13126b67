// The palette's commands. Their names have three parts, since those with two are the server's.

import * as vscode from "vscode";
import type { Chat } from "./chat/chat";
import { reportingFailure } from "./editor/notifications";
import { activeEditor, folderOf } from "./editor/places";
import type { Actions } from "./graph/actions";
import type { Server } from "./server/server";

export function registerCommands(server: Server, chat: Chat, actions: Actions): vscode.Disposable {
  const project = () => {
    const uri = vscode.window.activeTextEditor?.document.uri;
    return (uri && vscode.workspace.getWorkspaceFolder(uri)?.uri) ?? chat.folder;
  };
  const commands: Record<string, () => unknown> = {
    "chat.open": () => chat.open(),
    "chat.new": () => chat.run({ task: "/clear" }),
    "chat.undo": () => chat.run({ task: "/undo" }),
    "chat.redo": () => chat.run({ task: "/redo" }),
    "chat.stop": () => chat.stop(),
    "chat.history": () => chat.chooseSession(),
    "chat.model": () => chat.chooseModel(),
    "chat.folder": () => chat.chooseFolder(),
    "cursor.rename": () => actions.atCursor("Rename with graph", "a name"),
    "cursor.previewRename": () => actions.atCursor("Rename with graph", "a name", true),
    "cursor.signature": () => actions.atCursor("Change signature", "a function's name"),
    "cursor.impact": () => actions.atCursor("Show change impact", "a name"),
    "cursor.tests": () => actions.atCursor("Show affected tests", "a name"),
    "cursor.missingImpls": () => actions.atCursor("Find missing", "an interface, a trait or a class"),
    "cursor.ask": () => actions.atCursor("Ask about this", "some code"),
    "cursor.edit": () => actions.atCursor("Edit this", "some code"),
    "cursor.writeTests": () => actions.atCursor("Write tests for this", "a function"),
    "cursor.callers": () => {
      const { document, selection } = activeEditor();
      const position = { line: selection.start.line, character: selection.start.character };
      return actions.report("callers", folderOf(document.uri), {
        textDocument: { uri: String(document.uri) },
        position,
      });
    },
    "project.fileImpact": () => {
      const { uri } = activeEditor().document;
      return actions.report("impact", folderOf(uri), { path: vscode.workspace.asRelativePath(uri, false) });
    },
    "project.verify": () => actions.report("verify", project()),
    "project.deadCode": () => actions.report("deadCode", project()),
    "project.testGaps": () => actions.report("testGaps", project()),
    "server.restart": () => server.restart(),
    "server.log": () => server.log.show(),
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, work]) =>
      vscode.commands.registerCommand(`purlin.${name}`, () => reportingFailure(work)),
    ),
  );
}
