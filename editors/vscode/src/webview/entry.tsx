// Draws one entry of the conversation.

import type { Entry, ToolCall } from "../chat/messages";
import { sentence } from "../wording";
import { Approval } from "./approval";
import { Fold, Icon, Quoting, Spinner } from "./controls";
import { Summary } from "./ending";
import { Markdown } from "./markdown";
import { Result } from "./result";

const STEP_ICONS = { pending: "circle-large-outline", active: "arrow-circle-right", done: "pass-filled" };
const TOOL_VERBS: Partial<Record<string, string>> = {
  attached: "Read",
  read_file: "Read",
  edit_file: "Edit",
  write_file: "Write",
  bash: "Run",
  grep: "Search",
  web_fetch: "Fetch",
  apply_rename_plan: "Apply",
};
/** A terminal's colours and cursor movements. */
const ESCAPES = /\p{Cc}(?<![\t\n\r])\[[\d;?]*[a-zA-Z]/gu;

export function EntryView({ entry }: { entry: Entry }) {
  switch (entry.kind) {
    case "user":
      return (
        <section class="user">
          <p>{entry.text}</p>
          {entry.attached.map((label) => (
            <small key={label}>
              <Icon name="file-code" /> {label}
            </small>
          ))}
        </section>
      );
    case "reply":
      return (
        <section class={`reply ${entry.format}`}>
          {entry.format === "markdown" && <Markdown text={entry.text} />}
          {entry.format === "columns" && <Columns text={entry.text.trimEnd()} />}
          {entry.format === "plain" && entry.text.trimEnd()}
        </section>
      );
    case "reasoning":
      return (
        <Fold class="reasoning" summary="Reasoning">
          <p>{entry.text.trim()}</p>
        </Fold>
      );
    case "steps":
      return (
        <ul class="card steps" aria-label="Steps">
          {entry.steps.map(({ title, status }, index) => (
            <li key={index} class={`line ${status}`} title={status}>
              <Icon name={STEP_ICONS[status]} /> {title}
            </li>
          ))}
        </ul>
      );
    case "output": {
      const ending = entry.exitCode === null ? "stopped" : `exit ${entry.exitCode}`;
      const summary = <span class={entry.exitCode === 0 ? "" : "error"}>Output, {ending}</span>;
      return (
        <Fold class="output" summary={summary} isOpen={entry.exitCode !== 0}>
          <pre title={entry.command}>{entry.output.replace(ESCAPES, "").trimEnd() || "(none)"}</pre>
        </Fold>
      );
    }
    case "download":
      return (
        <label class="download">
          Downloading {entry.model}: {(entry.done / 1e9).toFixed(1)} of {(entry.total / 1e9).toFixed(1)} GB
          <progress value={entry.done} max={entry.total} />
        </label>
      );
    case "notice":
      return (
        <p class={`line notice ${entry.level}`}>
          <Icon name={entry.level} /> <Quoting text={sentence(entry.text)} />
        </p>
      );
    case "tool":
      return <Tool {...entry} />;
    case "result":
      return <Result {...entry} />;
    case "approval":
      return <Approval card={entry} />;
    case "ending":
      return <Summary ending={entry.ending} />;
  }
}

/** In a narrow view, the last column moves below the others. */
function Columns({ text }: { text: string }) {
  return text.split("\n").map((line, index) => {
    const [, head = line, tail] = /^(.*\S {2,})(\S.*)$/.exec(line) ?? [];
    return (
      <p key={index}>
        <span>{head || " "}</span>
        {tail && <small>{tail}</small>}
      </p>
    );
  });
}

function Tool({ tool, subject, state, answer }: ToolCall) {
  const words = tool.replaceAll("_", " ");
  const line = (
    <>
      <span class="verb">{TOOL_VERBS[tool] ?? words.charAt(0).toUpperCase() + words.slice(1)}</span>
      <code title={subject}>{subject}</code>
    </>
  );
  return answer ? (
    <Fold
      class={`tool ${state}`}
      summary={
        <>
          {line} {state === "failed" && <Icon name="close" />}
        </>
      }
    >
      <pre>{answer}</pre>
    </Fold>
  ) : (
    <p class={`line tool ${state}`}>
      {state === "running" ? <Spinner /> : <Icon name={state === "done" ? "check" : "close"} />}
      {line}
    </p>
  );
}
