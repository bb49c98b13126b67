// Phrases that the extension and the chat's page share.

import type { Focus } from "./protocol/tasks";

export const MODES = {
  ask: { label: "Ask first", description: "Ask before each edit and command that no rule allows" },
  plan: { label: "Plan only", description: "Read, and change nothing" },
  yes: { label: "Allow all", description: "Edit and run commands without asking. Deny rules still hold" },
};

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The server words its messages as clauses, to follow "error:". */
export function sentence(clause: string): string {
  const capitalised = clause.replace(
    /^[a-z]+(?=[ ,])/,
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
  return /[.?!]$|\n/.test(capitalised) ? capitalised : `${capitalised}.`;
}

export function messageOf(error: unknown): string {
  return sentence(error instanceof Error ? error.message : String(error));
}

export function fileName(path: string): string {
  return path.split(/[/\\]/).at(-1) ?? path;
}

export function focusLabel({ path, line, endLine }: Focus): string {
  if (!line) return fileName(path);
  return `${fileName(path)}:${line}${endLine && endLine > line ? `–${endLine}` : ""}`;
}
