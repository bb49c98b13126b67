// Completes slash commands and their arguments, from what the server knows.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { SlashCommand } from "../protocol/tasks";
import { post, useMessages } from "./extension";

export interface Suggestion {
  line: string;
  hint?: string;
  description?: string;
}

export function useSuggestions(draft: string): Suggestion[] {
  const [commands, setCommands] = useState<SlashCommand[]>([]);
  const [completions, setCompletions] = useState<string[]>([]);
  useMessages((message) => {
    if (message.kind === "vocabulary") setCommands(message.commands);
    if (message.kind === "completions" && draft.startsWith(message.line)) setCompletions(message.lines);
  });
  const isArgument = /^\/\S+ .*$/.test(draft);
  useEffect(() => {
    if (isArgument) post({ kind: "complete", text: draft });
  }, [draft]);

  if (isArgument) return completions.filter((line) => line.startsWith(draft)).map((line) => ({ line }));
  if (!draft.startsWith("/")) return [];
  return commands
    .map(({ name, arguments: hint, description }) => ({ line: `/${name}`, hint, description }))
    .filter(({ line }) => line.startsWith(draft.toLowerCase()));
}

interface Props {
  suggestions: Suggestion[];
  selected: number;
  onPick: (suggestion: Suggestion) => void;
}

export function Suggestions({ suggestions, selected, onPick }: Props) {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => list.current?.children[selected]?.scrollIntoView({ block: "nearest" }), [selected]);
  return (
    <ul
      id="suggestions"
      role="listbox"
      aria-label="Commands"
      ref={list}
      onMouseDown={(event) => event.preventDefault()}
    >
      {suggestions.map((it, index) => (
        <li
          key={it.line}
          id={`suggestion-${index}`}
          role="option"
          aria-selected={index === selected}
          title={it.description}
          onClick={() => onPick(it)}
        >
          <strong>{it.line}</strong> {it.hint} <small>{it.description}</small>
        </li>
      ))}
    </ul>
  );
}
