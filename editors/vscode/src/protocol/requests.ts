// Each request that the extension sends, with its parameters and its result.

import type { Position, TextDocumentIdentifier, WorkspaceEdit } from "vscode-languageclient";
import type { DeadCode, Impact, MissingImpls, Plan, References, TestGaps, Verification } from "./reports";
import type { Models, SessionSummary, SlashCommand, StoredSession, Task } from "./tasks";

export interface Subject {
  textDocument?: TextDocumentIdentifier;
  position?: Position;
  symbol?: string;
  path?: string;
}

/** What a code action's argument still needs from the user. */
export interface Input {
  field: string;
  title: string;
  initial?: string | null;
  prefix?: string | null;
}

type Nothing = object;
type Planning = [Subject & { preview: true }, Plan & { preview?: WorkspaceEdit | null }];

export interface Requests {
  "purlin/impact": [Subject, Impact];
  "purlin/callers": [Subject, References];
  "purlin/missingImpls": [Subject, MissingImpls];
  "purlin/deadCode": [Nothing, DeadCode];
  "purlin/testGaps": [Nothing, TestGaps];
  "purlin/verify": [Nothing, Verification];
  "purlin/renamePlan": Planning;
  "purlin/signaturePlan": Planning;
  "purlin/run": [Task & { sessionId?: string }, { runId: string; sessionId: string }];
  "purlin/cancel": [{ runId: string }, unknown];
  "purlin/queue": [{ runId: string; text: string }, unknown];
  "purlin/sessions": [Nothing, { sessions: SessionSummary[] }];
  "purlin/session": [{ session: string }, StoredSession];
  "purlin/models": [Nothing, Models];
  "purlin/commands": [Nothing, { commands: SlashCommand[]; history: string[] }];
  "purlin/complete": [{ line: string }, { lines: string[] }];
}
