// Where the user types, with what goes along and the choice of mode, model and folder.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Attachment, Surroundings } from "../chat/messages";
import { MODES } from "../wording";
import { Icon, IconButton } from "./controls";
import { post, savedDraft, useMessages } from "./extension";
import { type Suggestion, Suggestions, useSuggestions } from "./suggestions";

export function Composer(surroundings: Surroundings) {
  const { isRunning, obstacle, attachments, waiting } = surroundings;
  const box = useRef<HTMLTextAreaElement>(null);
  const [draft, setDraft] = useState(savedDraft.read);
  const [history, setHistory] = useState<string[]>([]);
  /** How far back in the history the draft is, and 0 if it was typed. */
  const [recalled, setRecalled] = useState(0);
  /** The suggestion that Tab takes, or `undefined` once the list is dismissed. */
  const [selected, setSelected] = useState<number>();
  const offered = useSuggestions(draft);
  const suggestions = selected === undefined ? [] : offered;

  useMessages((message) => {
    if (message.kind === "vocabulary") setHistory(message.history);
    if (message.kind === "focusInput") box.current?.focus();
    if (message.kind === "draft") setDraft((typed) => [typed, message.text].filter(Boolean).join("\n\n"));
  });
  useEffect(
    () => post({ kind: "vocabulary" }),
    [isRunning, obstacle?.title, surroundings.folder, draft === "/"],
  );
  useLayoutEffect(() => {
    savedDraft.write(draft);
    box.current?.style.setProperty("height", "auto");
    box.current?.style.setProperty("height", `${box.current.scrollHeight}px`);
  }, [draft, obstacle]);

  function type(text: string) {
    setDraft(text);
    setRecalled(0);
    setSelected(0);
  }
  const pick = ({ line, hint }: Suggestion) => type(hint ? `${line} ` : line);

  function send() {
    const text = box.current?.value.trim();
    if (text) post({ kind: "send", text });
    type("");
  }

  /** Whether the key was taken. */
  function press(key: string): boolean {
    const step = key === "ArrowUp" ? -1 : key === "ArrowDown" ? 1 : 0;
    const suggestion = suggestions[selected ?? 0];
    const isOpen = suggestion && suggestion.line !== draft;
    // After a bare command's space, Enter means the command alone, unless an argument was moved to.
    const isBare = draft.endsWith(" ") && selected === 0;
    if (suggestion && step) setSelected(((selected ?? 0) + step + suggestions.length) % suggestions.length);
    else if (suggestion && (key === "Tab" || (key === "Enter" && isOpen && !isBare))) pick(suggestion);
    else if (suggestion && key === "Escape") setSelected(undefined);
    else if (key === "Enter") send();
    else if (key === "Escape" && isRunning) post({ kind: "stop" });
    else if (step && (draft === "" || recalled > 0)) recall(recalled - step);
    else return false;
    return true;
  }

  function recall(depth: number) {
    if (depth < 0 || depth > history.length) return;
    setDraft(history[history.length - depth] ?? "");
    setRecalled(depth);
    setSelected(undefined);
  }

  return (
    <footer class="composer" hidden={obstacle !== undefined}>
      {waiting.map((task, index) => (
        <p key={index} class="next" title={task}>
          Next: {task}
        </p>
      ))}
      <div class="box">
        {suggestions.length > 0 && (
          <Suggestions suggestions={suggestions} selected={selected ?? 0} onPick={pick} />
        )}
        {attachments.length > 0 && (
          <div class="attachments">
            {attachments.map((attachment) => (
              <Chip key={attachment.kind} {...attachment} />
            ))}
          </div>
        )}
        <textarea
          ref={box}
          rows={2}
          value={draft}
          aria-label="Task"
          aria-controls="suggestions"
          aria-activedescendant={suggestions.length > 0 ? `suggestion-${selected ?? 0}` : undefined}
          placeholder={isRunning ? "Add to the running task" : "A task, or / for commands"}
          onInput={({ currentTarget }) => type(currentTarget.value)}
          onKeyDown={(event) => {
            if (!event.shiftKey && !event.isComposing && press(event.key)) event.preventDefault();
          }}
        />
        <div class="toolbar">
          <Choices {...surroundings} />
          {isRunning && (
            <IconButton icon="stop-circle" label="Stop (Escape)" onClick={() => post({ kind: "stop" })} />
          )}
          {(!isRunning || draft) && <IconButton icon="send" label="Send (Enter)" onClick={send} />}
        </div>
      </div>
    </footer>
  );
}

function Chip({ kind, label, isIncluded }: Attachment) {
  return (
    <button
      class="chip"
      aria-pressed={isIncluded}
      title={
        isIncluded ? "Goes with the next task. Click to leave it out" : "Click to send it with the next task"
      }
      onClick={() => post({ kind: "toggleAttachment", attachment: kind })}
    >
      <Icon name={isIncluded ? (kind === "code" ? "file-code" : "warning") : "add"} />
      <span>{label}</span>
      {isIncluded && <Icon name="close" />}
    </button>
  );
}

function Choices({ mode, model, folder }: Surroundings) {
  const choice = (kind: "chooseFolder" | "chooseMode" | "chooseModel", label: string, title: string) => (
    <button class={`quiet ${kind}`} title={title} onClick={() => post({ kind })}>
      <span>{label}</span>
      <Icon name="chevron-down" />
    </button>
  );
  return (
    <div class="choices" data-mode={mode}>
      {folder && choice("chooseFolder", folder, "The folder that tasks work in")}
      {choice("chooseMode", MODES[mode].label, MODES[mode].description)}
      {choice("chooseModel", model?.replace(/^oai:.*#|^\w+:/, "") ?? "Model", model ?? "Choose a model")}
    </div>
  );
}
