// Purlin for VS Code. It asks and it shows; whatever is decided or edited is the server's work.

import type * as vscode from "vscode";
import { Chat } from "./chat/chat";
import { registerDiffEditor } from "./chat/diffEditor";
import { ChatView } from "./chat/view";
import { registerCommands } from "./commands";
import { showStatus } from "./editor/status";
import { Actions } from "./graph/actions";
import { ResultTree } from "./graph/tree";
import { serveBuffers } from "./server/buffers";
import { Server } from "./server/server";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server();
  const tree = new ResultTree();
  const chat = new Chat(server, context.workspaceState);
  context.subscriptions.push(
    tree.register(),
    chat.register(),
    new ChatView(context.extensionUri, server, chat, tree).register(),
    registerDiffEditor(chat.approvals),
    registerCommands(server, chat, new Actions(server, tree, chat)),
    serveBuffers(server),
    showStatus(server, chat),
    server.watch(),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
