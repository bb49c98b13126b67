// The approvals that wait for an answer, and the hunks that the user has rejected so far.

import * as vscode from "vscode";
import type { Answer, Approval, Decision, HunkId, ReviewedFile } from "../protocol/tasks";
import type { ApprovalCard, Entry } from "./messages";
import type { Transcript } from "./transcript";

interface Pending {
  runId: string;
  card: Entry<ApprovalCard>;
  files: ReviewedFile[];
  transcript: Transcript;
  answer: (answer: Answer) => void;
}

export class Approvals {
  private readonly pending = new Map<number, Pending>();
  private readonly changes = new vscode.EventEmitter<number>();
  /** Gives the id of a card that was ticked or answered. */
  readonly onDidChange = this.changes.event;

  get isWaiting(): boolean {
    return this.pending.size > 0;
  }

  find(id: number): Pending | undefined {
    return this.pending.get(id);
  }

  ask(approval: Approval, transcript: Transcript): Promise<Answer> {
    const { runId, title, reason, always } = approval;
    const files = (approval.kind === "edit" ? approval.files : undefined) ?? [];
    const card = transcript.add<ApprovalCard>({
      kind: "approval",
      title: approval.kind === "command" ? title.replace(`\`${approval.command}\``, "this command") : title,
      reason,
      always,
      detail: files.length > 0 ? undefined : detailOf(approval),
      files: files.map((file) => ({ path: file.path, fate: fateOf(file), hunks: file.hunks })),
      rejected: [],
      comment: "",
    });
    return new Promise((answer) => this.pending.set(card.id, { runId, card, files, transcript, answer }));
  }

  tick(id: number, hunks: HunkId[], isAccepted: boolean): void {
    const { card, transcript } = this.pending.get(id) ?? {};
    if (!card) return;
    const others = card.rejected.filter((hunk) => !hunks.includes(hunk));
    transcript?.amend(card, { rejected: isAccepted ? others : [...others, ...hunks] });
    this.changes.fire(id);
  }

  /** Kept here, so that it also goes with an answer from the diff editor. */
  comment(id: number, text: string): void {
    const card = this.pending.get(id)?.card;
    if (card) card.comment = text;
  }

  decide(id: number, wanted: Decision): void {
    const pending = this.pending.get(id);
    if (!pending) return;
    this.pending.delete(id);
    const { card, files } = pending;
    const isAllRejected = files.length > 0 && card.rejected.length === files.flatMap((it) => it.hunks).length;
    const decision = wanted === "allow" && isAllRejected ? "deny" : wanted;
    const rejected = decision === "allow" && card.rejected.length > 0 ? card.rejected : undefined;
    pending.transcript.amend(card, { decision });
    pending.answer({ decision, rejected, comment: card.comment.trim() || undefined });
    this.changes.fire(id);
  }

  /** Voids the questions of one run, or of all. */
  withdraw(runId?: string): void {
    for (const [id, pending] of this.pending) {
      if (runId === undefined || pending.runId === runId) this.decide(id, "unanswered");
    }
  }
}

function detailOf(approval: Approval): ApprovalCard["detail"] {
  if (approval.kind === "edit") return { text: approval.diff, isDiff: true };
  return { text: approval.kind === "command" ? approval.command : approval.url, isDiff: false };
}

function fateOf({ before, after, movedTo }: ReviewedFile): string | undefined {
  if (movedTo) return `moved to ${movedTo}`;
  return before === null ? "new" : after === null ? "deleted" : undefined;
}
