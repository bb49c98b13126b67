// The lines of a unified diff, in the theme's colours.

import { revealed } from "./controls";

const KINDS: Partial<Record<string, string>> = { "+": "added", "-": "removed", "@": "range" };

export function Diff({ text }: { text: string }) {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  return (
    <pre class="diff">
      {lines.map((line, index) => (
        <div key={index} class={KINDS[line.charAt(0)]} data-sign={line.charAt(0)}>
          {revealed(line.slice(1)) || " "}
        </div>
      ))}
    </pre>
  );
}
