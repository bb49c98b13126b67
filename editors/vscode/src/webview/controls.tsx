// The small parts that the page is built from.

import type { ComponentChildren } from "preact";
import { placeLabel } from "../graph/outline";
import type { Place } from "../protocol/reports";
import { post } from "./extension";

export function Icon({ name }: { name: string }) {
  return <span class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function Spinner() {
  return <Icon name="loading codicon-modifier-spin" />;
}

export function IconButton({ icon, label, onClick }: { icon: string; label: string; onClick: () => void }) {
  return (
    <button class="quiet" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function PlaceLink({ place }: { place: Place }) {
  return (
    <button class="link" onClick={() => post({ kind: "goTo", place })}>
      {placeLabel(place)}
    </button>
  );
}

/** The server puts names and commands in backticks. */
export function Quoting({ text }: { text: string }) {
  const parts = text.split(/`([^`]+)`/);
  return (
    <span>{parts.map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</span>
  );
}

interface FoldProps {
  class: string;
  summary: ComponentChildren;
  isOpen?: boolean;
  children: ComponentChildren;
}

export function Fold({ class: name, summary, isOpen, children }: FoldProps) {
  return (
    <details class={name} open={isOpen}>
      <summary>
        <Icon name="chevron-right" />
        {summary}
      </summary>
      {children}
    </details>
  );
}

/** Spells out the characters that are invisible or reorder their neighbours, so that a review sees all. */
export function revealed(text: string): string {
  const code = (character: string) =>
    character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0") ?? "";
  return text.replace(/(?![\t\n]|\u200d)[\p{Cc}\p{Cf}\u2028\u2029]/gu, (hidden) => `‹U+${code(hidden)}›`);
}
