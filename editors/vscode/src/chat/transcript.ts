// The entries of one conversation, made from a task's events or from its stored messages.

import { outlineOf } from "../graph/outline";
import type { Helper, RunEvent, StoredSession } from "../protocol/tasks";
import type { Content, Entry, ToolCall } from "./messages";

/** Its calls are not shown, since the list of steps speaks for itself. */
const STEPS_TOOL = "update_steps";

let lastId = 0;

export class Transcript {
  entries: Entry[] = [];
  private readonly calls = new Map<string, Entry<ToolCall>>();
  private hasModel = false;
  /** Where the entries of the latest task begin. */
  private taskStart = 0;

  /** `onChange` gets the entry that is new or different, or nothing when all are replaced. */
  constructor(private readonly onChange: (entry?: Entry) => void) {}

  add<Kind extends Content>(content: Kind): Entry<Kind> {
    const entry = { ...content, id: ++lastId };
    this.entries.push(entry);
    this.onChange(entry);
    return entry;
  }

  amend<Amended extends Entry>(entry: Amended, change: Partial<Amended>): void {
    this.onChange(Object.assign(entry, change));
  }

  replace(stored?: StoredSession): void {
    this.entries = [];
    this.taskStart = 0;
    for (const { role, text, title = "" } of stored?.messages ?? []) {
      if (role === "user") this.add({ kind: "user", text, attached: [] });
      if (role === "assistant" && text.trim()) this.add({ kind: "reply", text, format: "markdown" });
      if (role === "tool" && title !== STEPS_TOOL) {
        const [tool = "", ...words] = title.split(" ");
        this.add({ kind: "tool", tool, subject: words.join(" "), state: "stored", answer: text });
      }
    }
    if (stored?.steps.length) this.add({ kind: "steps", steps: stored.steps });
    this.onChange();
  }

  beginTask(text: string, attached: string[]): void {
    this.taskStart = this.entries.length;
    this.hasModel = false;
    this.add({ kind: "user", text, attached });
  }

  /** Stops whatever still looks busy. */
  endTask(): void {
    for (const call of this.calls.values()) this.amend(call, { state: "failed" });
    this.calls.clear();
  }

  /** A subagent takes the place of the call that started it. */
  private beginHelper(id: string, title: string): Entry<ToolCall> {
    for (const [callId, call] of this.calls) {
      if (call.tool !== "subagent" || !call.subject.startsWith(title.replace(/…$/, ""))) continue;
      this.calls.delete(callId);
      this.amend(call, { tool: id });
      return call;
    }
    return this.add<ToolCall>({ kind: "tool", tool: id, subject: title, state: "running" });
  }

  /** A helper is shown as a call of its own, with what it is at, and then its summary. */
  private showHelper({ id, title, status, detail }: Helper): void {
    if (status === "waiting") return;
    const key = `helper ${id}`;
    const call = this.calls.get(key) ?? this.beginHelper(id, title);
    if (status === "running") {
      this.calls.set(key, call);
      this.amend(call, { subject: detail || title });
    } else {
      this.calls.delete(key);
      this.amend(call, { subject: title, state: status === "done" ? "done" : "failed", answer: detail });
    }
  }

  record(event: RunEvent): void {
    const last = this.entries.at(-1);
    switch (event.kind) {
      case "started":
        this.hasModel = event.model !== null;
        break;
      case "text":
        if (last?.kind === "reply") this.amend(last, { text: last.text + event.text });
        else if (event.text.trim())
          this.add({ kind: "reply", text: event.text, format: this.hasModel ? "markdown" : "plain" });
        break;
      case "reasoning":
        if (last?.kind === "reasoning") this.amend(last, { text: last.text + event.text });
        else this.add({ kind: "reasoning", text: event.text });
        break;
      case "heard":
        this.add({ kind: "user", text: event.text, attached: [] });
        break;
      case "download":
        if (last?.kind === "download") this.amend(last, event);
        else this.add(event);
        break;
      case "toolStarted": {
        const { callId, tool, subject } = event;
        if (tool !== STEPS_TOOL)
          this.calls.set(callId, this.add<ToolCall>({ kind: "tool", tool, subject, state: "running" }));
        break;
      }
      case "toolFinished": {
        const call = this.calls.get(event.callId);
        this.calls.delete(event.callId);
        if (call)
          this.amend(call, event.error ? { state: "failed", answer: event.error } : { state: "done" });
        break;
      }
      case "helper":
        this.showHelper(event.helper);
        break;
      case "steps": {
        const list = this.entries.slice(this.taskStart).find((entry) => entry.kind === "steps");
        if (list) this.amend(list, { steps: event.steps });
        else this.add({ kind: "steps", steps: event.steps });
        break;
      }
      case "result": {
        const outline = outlineOf(event.result);
        if (outline) this.add({ kind: "result", outline, isAnswer: !this.hasModel });
        break;
      }
      case "commandFinished":
        this.add({ ...event, kind: "output" });
        break;
      case "notice":
        this.add({ kind: "notice", text: event.message, level: event.loud ? "error" : "warning" });
        break;
      case "finished":
        // A slash command lays out its lists with spaces.
        if (event.command && last?.kind === "reply" && /\S {2}/.test(last.text))
          this.amend(last, { format: "columns" });
        this.add({ kind: "ending", ending: event });
        break;
      default:
    }
  }
}
