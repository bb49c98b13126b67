// Lays out each of the graph's reports as titled groups of rows, for the tree and for the chat.

import type {
  Covered,
  Declaration,
  Impact,
  Note,
  Place,
  Plan,
  Reached,
  References,
  Remark,
  Report,
  Site,
  Verification,
} from "../protocol/reports";
import { count } from "../wording";

export interface Row {
  label: string;
  note?: string;
  /** A codicon's name. */
  icon: string;
  place?: Place;
  /** The label is a shell line to run from the root. */
  isCommand?: boolean;
}

export interface Group {
  title: string;
  rows: Row[];
  needsAttention?: boolean;
}

export interface Outline {
  title: string;
  summary: string;
  groups: Group[];
}

const KIND_ICONS =
  /^(class|constant|constructor|enum|field|function|interface|method|module|property|struct|variable)$/;
const OPINIONS = { same: "it is this symbol", other: "it is something else", unsure: "it cannot tell" };

/** `undefined` for a kind of report that is newer than the extension. */
export function outlineOf(report: Report): Outline | undefined {
  switch (report.kind) {
    case "impact":
      return impact(report);
    case "rename":
    case "signature":
      return plan(report);
    case "verify":
      return verification(report);
    case "callers": {
      const groups = [resolved("Callers", report), doubtful(report), gaps(report)];
      return outline(`Callers of ${report.symbol.name}`, tally(report), groups);
    }
    case "symbols": {
      const groups = [{ title: "Symbols", rows: report.symbols.map((it) => symbolRow(it)) }, gaps(report)];
      return outline("Symbols", `${report.symbols.length} found`, groups);
    }
    case "context": {
      const rows = report.symbols.map((it) =>
        symbolRow(it, it.of ? `${it.relation} of ${it.of}` : undefined),
      );
      return outline("Related code", count(rows.length, "symbol"), [{ title: "Symbols", rows }]);
    }
    case "missingImpls": {
      const lacking = (isGuess: boolean) =>
        report.symbols
          .filter((it) => (it.evidence === "shape") === isGuess)
          .map((it) => symbolRow(it, `lacks ${it.missing.join(", ")}`));
      const summary = `${count(report.symbols.length, "type")} with members missing, ${report.implemented} complete`;
      return outline(`Missing implementations of ${report.symbol.name}`, summary, [
        { title: "Incomplete", rows: lacking(false) },
        { title: "Alike, but never used as one", rows: lacking(true) },
        gaps(report),
      ]);
    }
    case "deadCode":
      return outline("Dead code", count(report.symbols.length, "dead symbol"), [
        { title: "Dead", rows: report.symbols.map((it) => symbolRow(it)) },
        { title: "Exported, and not used here", rows: report.unreferencedExports.map((it) => symbolRow(it)) },
        gaps(report),
      ]);
    case "testGaps": {
      const rows = report.symbols.map((it) => symbolRow(it, count(it.dependents, "dependent")));
      const summary = `no test reaches ${rows.length} of ${count(report.functions, "function")}`;
      return outline("Test gaps", summary, [{ title: "Untested, most used first", rows }, gaps(report)]);
    }
    default:
      return undefined;
  }
}

export function affectedTests(report: Impact): Outline {
  const summary = count(report.tests.length, "test");
  return outline(`Tests that reach ${report.symbol.name}`, summary, [...tests(report), gaps(report)]);
}

function outline(title: string, summary: string, groups: Group[]): Outline {
  return { title, summary, groups: groups.filter((group) => group.rows.length > 0) };
}

function impact(report: Impact): Outline {
  const summary = `${tally(report)}, ${report.affected.length} affected, ${count(report.tests.length, "test")}`;
  return outline(`Impact of ${report.symbol.name}`, summary, [
    resolved("Sites", report),
    doubtful(report),
    { title: "Affected, nearest first", rows: report.affected.map(reachedRow) },
    ...tests(report),
    gaps(report),
  ]);
}

function tests(report: Impact): Group[] {
  const commands = report.testCommands.map((label) => ({ label, icon: "terminal", isCommand: true }));
  return [
    { title: "Tests", rows: report.tests.map((test) => ({ ...reachedRow(test), icon: "beaker" })) },
    { title: "Run them with", rows: commands },
  ];
}

function plan(report: Plan): Outline {
  const { symbol, newName, signature = "", conflicts } = report;
  const title = newName ? `Rename ${symbol.name} to ${newName}` : `Change ${symbol.name} to ${signature}`;
  if (conflicts.length > 0) {
    return outline(title, "refused", [
      attention(
        "Conflicts",
        conflicts.map((it) => noteRow(it, "error")),
      ),
    ]);
  }
  const mentions = report.mentions.map((it) => ({ label: it.text, icon: "quote", place: placeOf(it) }));
  return outline(title, `${tally(report)}, ${count(report.plannedFiles.length, "file")}`, [
    doubtful(report),
    attention("Not edited", (report.unedited ?? []).map(remarkRow)),
    attention("Edited, and worth a look", (report.warnings ?? []).map(remarkRow)),
    gaps(report),
    resolved("Sites", report),
    { title: "In comments and strings, not edited", rows: mentions },
  ]);
}

function verification(report: Verification): Outline {
  const verdict = { complete: "is complete", review: "needs review", incomplete: "is incomplete" };
  const summary = `${count(report.changes.length, "changed contract")} since ${report.base}`;
  return outline(`The change ${verdict[report.verdict]}`, summary, [
    attention("Left behind", report.missed.map(remarkRow)),
    attention("May be left behind", report.review.map(remarkRow)),
    attention(
      "Not checked",
      report.unchecked.map((it) => noteRow(it, "eye-closed")),
    ),
    { title: "Changed contracts", rows: report.changes.map((it) => symbolRow(it, it.description)) },
  ]);
}

function tally({ sites }: References): string {
  const doubts = sites.filter((site) => site.verdict !== "resolved").length;
  return count(sites.length - doubts, "site") + (doubts > 0 ? `, ${doubts} doubtful` : "");
}

function attention(title: string, rows: Row[]): Group {
  return { title, rows, needsAttention: true };
}

function resolved(title: string, { sites }: References): Group {
  const rows = sites
    .filter((site) => site.verdict === "resolved")
    .map((site) => {
      const isDeclared = site.role === "declaration" || site.role === "implementation";
      const note = isDeclared || !site.enclosing ? site.role : `in ${site.enclosing}`;
      return {
        label: site.text,
        note,
        icon: isDeclared ? "symbol-method" : "references",
        place: placeOf(site),
      };
    });
  return { title, rows };
}

function doubtful({ sites }: References): Group {
  const row = (site: Site) => {
    const opinion =
      site.secondOpinion && `; ${site.secondOpinion.server} says ${OPINIONS[site.secondOpinion.says]}`;
    const note = `${site.verdict}: ${site.explanation ?? ""}${opinion ?? ""}`;
    return { label: site.text, note, icon: "question", place: placeOf(site) };
  };
  return attention("Doubtful sites", sites.filter((site) => site.verdict !== "resolved").map(row));
}

function gaps({ coverage }: Covered): Group {
  return attention(
    "Not covered",
    coverage.gaps.map((gap) => noteRow(gap, "eye-closed")),
  );
}

function symbolRow(symbol: Declaration, note?: string): Row {
  const icon = `symbol-${KIND_ICONS.test(symbol.kind) ? symbol.kind : "misc"}`;
  return { label: symbol.name, note, icon, place: placeOf(symbol) };
}

/** The last name of `via` is the subject itself. */
function reachedRow(reached: Reached): Row {
  const between = reached.via.slice(0, -1);
  return symbolRow(reached, between.length > 0 ? `via ${between.join(", ")}` : undefined);
}

function remarkRow(remark: Remark): Row {
  return { label: remark.text, note: remark.message, icon: "warning", place: placeOf(remark) };
}

function noteRow(note: Note, icon: string): Row {
  return { label: note.message, icon, place: placeOf(note) };
}

function placeOf({ path, line, column }: Place): Place {
  return { path, line, column };
}

export function placeLabel({ path, line }: Place): string {
  return line ? `${path}:${line}` : path;
}
