// What the extension and the chat's page tell each other. The extension keeps the state, and the page draws it.

import type { Outline } from "../graph/outline";
import type { Place } from "../protocol/reports";
import type { Decision, Ending, Hunk, HunkId, SlashCommand, Step } from "../protocol/tasks";
import type { Obstacle } from "../server/obstacles";

export interface ToolCall {
  kind: "tool";
  tool: string;
  subject: string;
  /** A stored conversation does not say whether a call failed. */
  state: "running" | "done" | "failed" | "stored";
  /** The error, or what a stored call told the model. */
  answer?: string;
}

export interface ChangedFile {
  path: string;
  /** What happens to the file itself, if anything does. */
  fate?: string;
  hunks: Hunk[];
}

export interface ApprovalCard {
  kind: "approval";
  title: string;
  reason?: string;
  always?: string;
  /** A command, an address, or the diff of an edit that cannot be taken in part. */
  detail?: { text: string; isDiff: boolean };
  files: ChangedFile[];
  rejected: HunkId[];
  comment: string;
  decision?: Decision;
}

export type Content =
  | { kind: "user"; text: string; attached: string[] }
  | { kind: "reply"; text: string; format: "markdown" | "plain" | "columns" }
  | { kind: "reasoning"; text: string }
  | { kind: "steps"; steps: Step[] }
  | { kind: "result"; outline: Outline; isAnswer: boolean }
  | { kind: "output"; command: string; exitCode: number | null; output: string }
  | { kind: "download"; model: string; done: number; total: number }
  | { kind: "notice"; text: string; level: "info" | "warning" | "error" }
  | { kind: "ending"; ending: Ending }
  | ToolCall
  | ApprovalCard;

export type Entry<Kind extends Content = Content> = Kind & { id: number };

/** Something of the editor that can go with the next task. */
export interface Attachment {
  kind: "code" | "problems";
  label: string;
  isIncluded: boolean;
}

export type Mode = "ask" | "plan" | "yes";

export interface Surroundings {
  obstacle?: Obstacle;
  isRunning: boolean;
  mode: Mode;
  /** `null` if there is none, and absent until that is known. */
  model?: string | null;
  /** The folder's name, if the workspace has several. */
  folder?: string;
  attachments: Attachment[];
  /** Messages for the model's next turn, then tasks that will start when the running one has ended. */
  waiting: string[];
}

export type ToPage =
  | { kind: "update"; surroundings: Surroundings; entries: Entry[]; isWhole: boolean }
  | { kind: "vocabulary"; commands: SlashCommand[]; history: string[] }
  | { kind: "completions"; line: string; lines: string[] }
  | { kind: "draft"; text: string }
  | { kind: "focusInput" };

export type FromPage =
  | { kind: "ready" | "stop" | "chooseModel" | "chooseFolder" | "chooseMode" | "vocabulary" }
  | { kind: "send" | "complete" | "copy"; text: string }
  | { kind: "undo"; checkpoint: number }
  | { kind: "toggleAttachment"; attachment: Attachment["kind"] }
  | { kind: "goTo"; place: Place }
  | { kind: "showInTree"; id: number }
  | { kind: "remedy"; title: string }
  | { kind: "tick"; id: number; hunks: HunkId[]; isAccepted: boolean }
  | { kind: "comment"; id: number; text: string }
  | { kind: "openDiff"; id: number; path: string }
  | { kind: "decide"; id: number; decision: Decision };
