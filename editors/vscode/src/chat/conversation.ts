// The conversation of one workspace folder: its running task, and those that wait their turn.

import type * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient";
import type { Ending, RunEvent, Task } from "../protocol/tasks";
import type { Server } from "../server/server";
import { focusLabel, messageOf } from "../wording";
import type { Entry } from "./messages";
import { Transcript } from "./transcript";

interface Observer {
  /** The entries or anything else that is shown. */
  changed: (conversation: Conversation, entries: Entry[] | "all") => void;
  /** Text that the user sent, and that nothing will read. */
  returned: (text: string) => void;
}

/** A task has an id once the server has taken it. */
interface Run {
  id?: string;
  isStopping?: boolean;
  /** What the server holds for the model's next turn. */
  queued: string[];
}

export class Conversation {
  readonly transcript = new Transcript((entry) => this.observer.changed(this, entry ? [entry] : "all"));
  model: string | null | undefined;
  private waiting: Task[] = [];
  private run: Run | undefined;
  private loading = Promise.resolve();

  constructor(
    readonly folder: vscode.Uri,
    private readonly server: Server,
    private readonly memory: vscode.Memento,
    private readonly observer: Observer,
  ) {
    if (this.sessionId) this.load(this.sessionId);
  }

  /** It outlives the server and the window. */
  get sessionId(): string | undefined {
    return this.memory.get(this.memoryKey);
  }

  get isRunning(): boolean {
    return this.run !== undefined;
  }

  get upcoming(): string[] {
    return [...(this.run?.queued ?? []), ...this.waiting.map(({ task }) => task)];
  }

  owns(runId: string): boolean {
    return this.run?.id === runId;
  }

  /** Starts a task, now or after the one that is running. */
  async start(task: Task): Promise<void> {
    if (this.run) {
      this.waiting.push(task);
      this.observer.changed(this, []);
      return;
    }
    const run: Run = { queued: [] };
    this.run = run;
    await this.loading;
    this.transcript.beginTask(withoutKey(task.task), (task.focus ?? []).map(focusLabel));
    try {
      const params = { ...task, sessionId: this.sessionId };
      const { runId, sessionId } = await this.server.request("purlin/run", this.folder, params);
      run.id = runId;
      this.remember(sessionId);
      if (run.isStopping) await this.stop();
    } catch (error) {
      if (this.run === run) this.abandon(messageOf(error));
    }
  }

  /** What the user types: a task, or during one a message for the model's next turn. */
  async send(task: Task): Promise<void> {
    const { run } = this;
    if (run?.id === undefined || task.task.startsWith("/") || task.focus?.length) return this.start(task);
    run.queued.push(task.task);
    this.observer.changed(this, []);
    try {
      await this.server.request("purlin/queue", this.folder, { runId: run.id, text: task.task });
    } catch {
      run.queued.pop();
      await this.start(task);
    }
  }

  async stop(): Promise<void> {
    if (!this.run) return;
    this.run.isStopping = true;
    if (this.run.id) await this.server.request("purlin/cancel", this.folder, { runId: this.run.id });
  }

  hear(event: RunEvent): void {
    this.transcript.record(event);
    if (event.kind === "heard") this.run?.queued.shift();
    if (event.kind === "finished") this.finish(event);
  }

  /** Ends a task that the server will say no more of. */
  abandon(reason: string): void {
    if (!this.run) return;
    this.transcript.add({ kind: "notice", text: reason, level: "error" });
    this.waiting.unshift(...this.run.queued.map((task) => ({ task })));
    this.end(false);
  }

  async refreshModel(): Promise<void> {
    const models = await this.server.request("purlin/models", this.folder, {}).catch(() => undefined);
    this.model = models?.current;
    this.observer.changed(this, []);
  }

  private finish({ sessionId, command, flags, unread = [], model }: Ending): void {
    if (sessionId !== this.sessionId) {
      this.remember(sessionId);
      if (command === "clear") this.transcript.replace();
      if (command === "resume") this.load(sessionId);
    }
    const mayBeAnother = command
      ? ["model", "login", "logout", "resume", "clear"].includes(command)
      : model && !this.model;
    if (mayBeAnother) void this.refreshModel();
    if (unread.length > 0) this.waiting.unshift({ task: unread.join("\n\n") });
    this.end(!flags.includes("cancelled"));
  }

  private end(mayGoOn: boolean): void {
    this.run = undefined;
    this.transcript.endTask();
    if (!mayGoOn) for (const { task } of this.waiting.splice(0)) this.observer.returned(task);
    const next = this.waiting.shift();
    if (next) void this.start(next);
    this.observer.changed(this, []);
  }

  private load(session: string): void {
    this.loading = this.server.request("purlin/session", this.folder, { session }).then(
      (stored) => this.transcript.replace(stored),
      (error: unknown) => {
        // One that had no task was never stored. A server that has failed says nothing about that.
        if (error instanceof ResponseError && error.data) this.remember(undefined);
      },
    );
  }

  private remember(sessionId: string | undefined): void {
    void this.memory.update(this.memoryKey, sessionId);
  }

  private get memoryKey(): string {
    return `session ${String(this.folder)}`;
  }
}

/** Somebody will paste a key after `/login`. */
function withoutKey(task: string): string {
  return /^\/login\s/i.test(task) ? "/login" : task;
}
