// The status bar item, and the notification of a server that cannot run.

import * as vscode from "vscode";
import type { Chat } from "../chat/chat";
import type { Server } from "../server/server";
import { notify } from "./notifications";

export function showStatus(server: Server, chat: Chat): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("purlin", vscode.StatusBarAlignment.Right);
  item.name = "Purlin";
  item.command = "purlin.chat.open";

  function describe(): [text: string, tooltip: string, needsUser: boolean] {
    const { obstacle } = server;
    if (obstacle)
      return [`$(${obstacle.isFault ? "warning" : "circle-slash"}) Purlin`, obstacle.title, obstacle.isFault];
    if (chat.approvals.isWaiting)
      return ["$(bell-dot) Purlin is asking", "A task waits for your answer", true];
    if (chat.isWorking) return ["$(loading~spin) Purlin", "A task is running", false];
    return ["$(comment-discussion) Purlin", "Open the chat", false];
  }

  function update() {
    const [text, tooltip, needsUser] = describe();
    const backgroundColor = needsUser ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (text !== item.text || tooltip !== item.tooltip)
      Object.assign(item, { text, tooltip, backgroundColor });
  }

  async function announceFault() {
    if (!server.obstacle?.isFault) return;
    const { title, advice, remedies } = server.obstacle;
    // An error with buttons would stay on screen after the fault is mended, and cannot be taken back.
    const chosen = await notify("warning", `${title}. ${advice}`, ...remedies.map((remedy) => remedy.title));
    const remedy = remedies.find((it) => it.title === chosen);
    if (remedy) await vscode.commands.executeCommand(remedy.command, remedy.argument);
  }

  update();
  item.show();
  return vscode.Disposable.from(item, chat.onDidChange(update), server.onDidSettle(announceFault));
}
