// Hosts the chat's page: sends it what has changed, and does what it asks.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { reportingFailure } from "../editor/notifications";
import { goTo, projectFolders } from "../editor/places";
import type { ResultTree } from "../graph/tree";
import type { Server } from "../server/server";
import { Attachments } from "./attachments";
import type { Chat } from "./chat";
import type { Conversation } from "./conversation";
import { openDiff } from "./diffEditor";
import type { Entry, FromPage, Surroundings, ToPage } from "./messages";

/** A fast model's pieces are drawn together. */
const FRAME_MS = 40;

export class ChatView implements vscode.WebviewViewProvider {
  private readonly attachments = new Attachments();
  private view: vscode.WebviewView | undefined;
  private isReady = false;
  /** Messages for a page that is still loading. */
  private outbox: ToPage[] = [];
  private unsent = new Set<Entry>();
  private isAllUnsent = true;
  private frame: NodeJS.Timeout | undefined;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly server: Server,
    private readonly chat: Chat,
    private readonly tree: ResultTree,
  ) {}

  register(): vscode.Disposable {
    const refresh = () => this.schedule([]);
    const webviewOptions = { retainContextWhenHidden: true };
    return vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider("purlin.chat", this, { webviewOptions }),
      this.chat.onDidChange((entries) => this.schedule(entries)),
      this.chat.onReveal(async ({ takesFocus, draft }) => {
        if (this.view) this.view.show(!takesFocus);
        else await vscode.commands.executeCommand("purlin.chat.focus", { preserveFocus: !takesFocus });
        if (draft) this.post({ kind: "draft", text: draft });
        if (takesFocus) this.post({ kind: "focusInput" });
      }),
      vscode.window.onDidChangeActiveTextEditor(refresh),
      vscode.window.onDidChangeTextEditorSelection(refresh),
      vscode.languages.onDidChangeDiagnostics(refresh),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const files = vscode.Uri.joinPath(this.extension, "dist");
    this.view = view;
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [files] };
    view.webview.onDidReceiveMessage((message: FromPage) => reportingFailure(() => this.hear(message)));
    view.onDidDispose(() => ([this.view, this.isReady] = [undefined, false]));
    view.webview.html = page(view.webview, files);
  }

  private post(message: ToPage): void {
    if (this.isReady) void this.view?.webview.postMessage(message);
    else this.outbox.push(message);
  }

  private schedule(entries: Entry[] | "all"): void {
    if (!this.isReady) return;
    if (entries === "all") this.isAllUnsent = true;
    else for (const entry of entries) this.unsent.add(entry);
    this.frame ??= setTimeout(() => this.update(), FRAME_MS);
  }

  private update(): void {
    const conversation = this.chat.shown;
    const isWhole = this.isAllUnsent;
    const entries = isWhole ? (conversation?.transcript.entries ?? []) : [...this.unsent];
    [this.frame, this.isAllUnsent] = [undefined, false];
    this.unsent.clear();
    this.post({ kind: "update", surroundings: this.surroundings(conversation), entries, isWhole });
    if (isWhole && conversation?.model === undefined) void conversation?.refreshModel();
  }

  private surroundings(conversation: Conversation | undefined): Surroundings {
    const hasChoice = conversation && projectFolders().length > 1;
    return {
      obstacle: this.server.obstacle,
      isRunning: conversation?.isRunning ?? false,
      mode: this.chat.mode,
      model: conversation?.model,
      folder: hasChoice ? vscode.workspace.getWorkspaceFolder(conversation.folder)?.name : undefined,
      attachments: conversation ? this.attachments.list(conversation.folder) : [],
      waiting: conversation?.upcoming ?? [],
    };
  }

  private hear(message: FromPage): unknown {
    const { chat } = this;
    switch (message.kind) {
      case "ready":
        this.isReady = true;
        this.isAllUnsent = true;
        this.update();
        return this.outbox.splice(0).map((waiting) => this.post(waiting));
      case "send": {
        const focus = message.text.startsWith("/") ? [] : this.attachments.take(chat.folder);
        return chat.shown?.send(chat.inMode({ task: message.text, focus }));
      }
      case "stop":
      case "chooseModel":
      case "chooseFolder":
      case "chooseMode":
        return chat[message.kind]();
      case "vocabulary":
      case "complete":
        // Nobody has asked for these in so many words, so a failure is not worth a notification.
        return this.suggest(message).catch(() => undefined);
      case "undo":
        return chat.run({ task: `/undo ${message.checkpoint}` });
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "toggleAttachment":
        this.attachments.toggle(chat.folder, message.attachment);
        return this.schedule([]);
      case "goTo":
        return goTo(chat.folder, message.place);
      case "showInTree": {
        const entry = chat.shown?.transcript.entries.find(({ id }) => id === message.id);
        return entry?.kind === "result" && this.tree.show(entry.outline, chat.folder);
      }
      case "remedy": {
        const remedy = this.server.obstacle?.remedies.find(({ title }) => title === message.title);
        return remedy && vscode.commands.executeCommand(remedy.command, remedy.argument);
      }
      case "tick":
        return chat.approvals.tick(message.id, message.hunks, message.isAccepted);
      case "comment":
        return chat.approvals.comment(message.id, message.text);
      case "openDiff":
        return openDiff(message.id, message.path);
      case "decide":
        return chat.approvals.decide(message.id, message.decision);
    }
  }

  private async suggest(wish: FromPage): Promise<void> {
    if (wish.kind === "complete") {
      const { lines } = await this.server.request("purlin/complete", this.chat.folder, { line: wish.text });
      this.post({ kind: "completions", line: wish.text, lines });
    } else {
      this.post({
        kind: "vocabulary",
        ...(await this.server.request("purlin/commands", this.chat.folder, {})),
      });
    }
  }
}

/** It may load its own script, style and font, and nothing else: no image, no frame, no connection. */
function page(webview: vscode.Webview, files: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (name: string) => String(webview.asWebviewUri(vscode.Uri.joinPath(files, name)));
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <link rel="stylesheet" href="${address("chat.css")}">
  </head>
  <body><script nonce="${nonce}" src="${address("chat.js")}"></script></body>
</html>`;
}
