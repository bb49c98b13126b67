// The graph's reports, as far as the extension reads them. docs/protocol.md defines them.

/** `path` is from the project's root. `line` and `column` count from 1, the column in characters. */
export interface Place {
  path: string;
  line?: number;
  column?: number;
}

export interface Declaration extends Place {
  name: string;
  kind: string;
}

export interface Site extends Place {
  text: string;
  role: "declaration" | "implementation" | "call" | "reference" | "import";
  verdict: "resolved" | "ambiguous" | "unknown";
  enclosing: string | null;
  explanation?: string;
  secondOpinion?: { server: string; says: "same" | "other" | "unsure" };
}

export interface Note extends Place {
  message: string;
}

export type Remark = Site & Note;

export interface Covered {
  coverage: { gaps: Note[] };
}

export interface References extends Covered {
  symbol: Declaration;
  sites: Site[];
  mentions: (Place & { text: string })[];
}

export interface Reached extends Declaration {
  via: string[];
}

export interface Impact extends References {
  affected: Reached[];
  tests: Reached[];
  testCommands: string[];
}

export interface Plan extends References {
  newName?: string;
  signature?: string;
  unedited?: Remark[];
  warnings?: Remark[];
  conflicts: Note[];
  complete: boolean;
  applied: boolean;
  plannedFiles: string[];
  changedFiles: string[];
  planId: string;
}

export interface Symbols<Extra = unknown> extends Covered {
  symbols: (Declaration & Extra)[];
}

export interface MissingImpls extends Symbols<{ missing: string[]; evidence: string }> {
  symbol: Declaration;
  implemented: number;
}

export interface DeadCode extends Symbols {
  unreferencedExports: Declaration[];
}

export interface TestGaps extends Symbols<{ dependents: number }> {
  functions: number;
}

export interface Verification extends Covered {
  verdict: "complete" | "review" | "incomplete";
  base: string;
  changes: (Declaration & { description: string })[];
  missed: Remark[];
  review: Remark[];
  unchecked: Note[];
}

export type Report =
  | ({ kind: "symbols" } & Symbols)
  | ({ kind: "callers" } & References)
  | ({ kind: "impact" } & Impact)
  | ({ kind: "rename" | "signature" } & Plan)
  | ({ kind: "missingImpls" } & MissingImpls)
  | ({ kind: "deadCode" } & DeadCode)
  | ({ kind: "testGaps" } & TestGaps)
  | ({ kind: "verify" } & Verification)
  | ({ kind: "context" } & Symbols<{ relation: string; of: string | null }>);
