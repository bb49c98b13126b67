// Tasks, their events and their questions, as far as the extension reads them. docs/protocol.md defines them.

import type { Note, Report } from "./reports";

export interface Focus {
  path: string;
  line?: number;
  endLine?: number;
  diagnostics?: { line: number; message: string }[];
}

export interface Task {
  task: string;
  focus?: Focus[];
  plan?: boolean;
  yes?: boolean;
}

export interface Step {
  title: string;
  status: "pending" | "active" | "done";
}

export interface Ending {
  outcome: "done" | "needsReview" | "failed" | "misconfigured";
  error?: { message: string };
  changedFiles: string[];
  durationMs: number;
  sessionId: string;
  flags: string[];
  findings: Note[];
  usage: { inputTokens: number; outputTokens: number; costUsd: number | null; modelCalls: number };
  model?: string;
  modelReason?: string;
  checkpoint?: number;
  command?: string;
  unread?: string[];
}

export interface Helper {
  id: string;
  title: string;
  status: "waiting" | "running" | "done" | "failed" | "blocked" | "cancelled";
  detail: string;
}

export type RunEvent = { runId: string } & (
  | { kind: "started"; model: string | null }
  | { kind: "text" | "reasoning" | "heard"; text: string }
  | { kind: "download"; model: string; done: number; total: number }
  | { kind: "toolStarted"; callId: string; tool: string; subject: string }
  | { kind: "toolFinished"; callId: string; error: string | null }
  | { kind: "steps"; steps: Step[] }
  | { kind: "helper"; helper: Helper }
  | { kind: "result"; result: Report }
  | { kind: "filesChanged"; paths: string[] }
  | { kind: "commandFinished"; command: string; exitCode: number | null; output: string }
  | { kind: "notice"; message: string; loud?: boolean }
  | ({ kind: "finished" } & Ending)
);

export type HunkId = number;

export interface Hunk {
  id: HunkId;
  line: number;
  oldLines: number;
  newLine: number;
  newLines: number;
  diff: string;
}

export interface ReviewedFile {
  path: string;
  movedTo: string | null;
  before: string | null;
  after: string | null;
  hunks: Hunk[];
}

export type Approval = { runId: string; title: string; reason?: string; always?: string } & (
  | { kind: "edit"; diff: string; files?: ReviewedFile[] }
  | { kind: "command"; command: string }
  | { kind: "fetch"; url: string }
);

export type Decision = "allow" | "always" | "deny" | "unanswered";

export interface Answer {
  decision: Decision;
  rejected?: HunkId[];
  comment?: string;
}

export interface Models {
  current: string | null;
  problems: string[];
  models: {
    spec: string;
    name: string | null;
    group: "installed" | "download" | "shortlist" | "vendor";
    note: string;
  }[];
}

export type Question = { runId: string; title: string } & (
  | { kind: "model"; list: Models }
  | { kind: "choice"; options: string[] }
  | { kind: "key"; url: string | null }
  | { kind: "confirm" }
  | { kind: "command"; command: string }
);

export interface SessionSummary {
  id: string;
  title: string;
  name: string | null;
  time: number;
  tasks: number;
}

export interface StoredSession {
  session: SessionSummary;
  messages: { role: "user" | "assistant" | "tool" | "harness"; text: string; title?: string }[];
  steps: Step[];
}

export interface SlashCommand {
  name: string;
  arguments: string;
  description: string;
}
