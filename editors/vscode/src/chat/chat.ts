// The conversations of all folders, which of them is shown, and the server's messages to them.

import * as vscode from "vscode";
import { pickMode, pickModel, pickSession } from "../editor/pickers";
import { projectFolders } from "../editor/places";
import type { Approval, Question, RunEvent, Task } from "../protocol/tasks";
import type { Client } from "../server/client";
import { answerQuestion } from "../server/questions";
import type { Server } from "../server/server";
import { Approvals } from "./approvals";
import { Conversation } from "./conversation";
import type { Entry, Mode } from "./messages";

const SERVER_STOPPED =
  "Purlin's server stopped, and this task with it. Its edits so far are in place, and the conversation is kept.";

export class Chat {
  readonly approvals = new Approvals();
  mode: Mode = "ask";

  private readonly changes = new vscode.EventEmitter<Entry[] | "all">();
  private readonly reveals = new vscode.EventEmitter<{ takesFocus: boolean; draft?: string }>();
  /** Gives the changed entries of the conversation that is shown. */
  readonly onDidChange = this.changes.event;
  readonly onReveal = this.reveals.event;

  private readonly conversations = new Map<string, Conversation>();
  private readonly questions = new Map<string, vscode.CancellationTokenSource>();
  private chosenFolder: string | undefined;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {}

  register(): vscode.Disposable {
    this.chosenFolder = this.memory.get("folder");
    return vscode.Disposable.from(
      this.server.onWillStart((client) => this.listen(client)),
      this.server.onDidSettle(() => this.changes.fire("all")),
      this.server.onDidStop(() => {
        this.withdraw();
        for (const conversation of this.conversations.values()) conversation.abandon(SERVER_STOPPED);
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.changes.fire("all")),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        // Until something has been said, the chat goes where the user goes.
        const folder = editor && vscode.workspace.getWorkspaceFolder(editor.document.uri);
        if (folder && this.shown?.transcript.entries.length === 0) this.show(folder.uri);
      }),
    );
  }

  get folder(): vscode.Uri {
    const folders = projectFolders().map((folder) => folder.uri);
    const folder = folders.find((uri) => String(uri) === this.chosenFolder) ?? folders[0];
    if (!folder) throw new Error("Open a folder first.");
    return folder;
  }

  /** `undefined` while the server cannot run. */
  get shown(): Conversation | undefined {
    return this.server.obstacle || projectFolders().length === 0
      ? undefined
      : this.conversationIn(this.folder);
  }

  get isWorking(): boolean {
    return [...this.conversations.values()].some((conversation) => conversation.isRunning);
  }

  open(): void {
    this.reveals.fire({ takesFocus: true });
  }

  /** Starts a task that came from a menu, and shows it. */
  async run(task: Task, folder = this.folder): Promise<void> {
    await this.server.running();
    this.show(folder);
    this.reveals.fire({ takesFocus: false });
    await this.conversationIn(folder).start(task.task.startsWith("/") ? task : this.inMode(task));
  }

  inMode(task: Task): Task {
    return this.mode === "ask" ? task : { ...task, [this.mode]: true };
  }

  async stop(): Promise<void> {
    await this.shown?.stop();
  }

  async chooseModel(): Promise<void> {
    const spec = await pickModel(
      await this.server.request("purlin/models", this.folder, {}),
      "Choose a model",
    );
    if (spec) await this.run({ task: `/model ${spec}` });
  }

  async chooseSession(): Promise<void> {
    const { sessions } = await this.server.request("purlin/sessions", this.folder, {});
    const id = await pickSession(sessions, this.shown?.sessionId);
    if (id && id !== this.shown?.sessionId) await this.run({ task: `/resume ${id}` });
  }

  async chooseFolder(): Promise<void> {
    const folder = await vscode.window.showWorkspaceFolderPick({
      placeHolder: "Each has its own conversations",
    });
    if (folder) this.show(folder.uri);
  }

  async chooseMode(): Promise<void> {
    this.mode = (await pickMode(this.mode)) ?? this.mode;
    this.changes.fire([]);
  }

  private show(folder: vscode.Uri): void {
    if (String(folder) === this.chosenFolder) return;
    this.chosenFolder = String(folder);
    void this.memory.update("folder", this.chosenFolder);
    this.changes.fire("all");
  }

  private conversationIn(folder: vscode.Uri): Conversation {
    const conversation =
      this.conversations.get(String(folder)) ??
      new Conversation(folder, this.server, this.memory, {
        changed: (changed, entries) => this.changes.fire(changed === this.shown ? entries : []),
        returned: (draft) => this.reveals.fire({ takesFocus: false, draft }),
      });
    this.conversations.set(String(folder), conversation);
    return conversation;
  }

  private ownerOf(runId: string): Conversation | undefined {
    return [...this.conversations.values()].find((conversation) => conversation.owns(runId));
  }

  private listen(client: Client): void {
    client.onNotification("purlin/event", (event: RunEvent) => {
      if (event.kind === "finished") this.withdraw(event.runId);
      this.ownerOf(event.runId)?.hear(event);
    });
    client.onRequest("purlin/approval", (approval: Approval) => {
      // A key binding can start a task without the chat, whose questions still need a place.
      const { folder, transcript } = this.ownerOf(approval.runId) ?? this.conversationIn(this.folder);
      const answer = this.approvals.ask(approval, transcript);
      this.show(folder);
      this.changes.fire([]);
      this.reveals.fire({ takesFocus: false });
      return answer;
    });
    client.onRequest("purlin/ask", async (question: Question) => {
      const asking = new vscode.CancellationTokenSource();
      this.questions.set(question.runId, asking);
      const answer = await answerQuestion(question, asking.token);
      this.questions.delete(question.runId);
      return { answer: answer ?? null };
    });
  }

  private withdraw(runId?: string): void {
    this.approvals.withdraw(runId);
    for (const [id, asking] of this.questions) if (id === (runId ?? id)) asking.cancel();
  }
}
