// What the page shows in place of a conversation.

import type { Obstacle } from "../server/obstacles";
import { Icon } from "./controls";
import { post } from "./extension";

const EXAMPLES = ["Find dead code", "Which functions have no tests?", "Is my change complete?"];

export function Welcome({ needsModel }: { needsModel: boolean }) {
  return (
    <main class="welcome">
      <h2>What shall we work on?</h2>
      <p>Purlin reads your unsaved buffers, and asks before it edits a file or runs a command.</p>
      {needsModel && (
        <button class="primary" onClick={() => post({ kind: "chooseModel" })}>
          Choose a Model
        </button>
      )}
      <p>Renames, and questions like these, need no model:</p>
      {EXAMPLES.map((text) => (
        <button key={text} class="example" onClick={() => post({ kind: "send", text })}>
          {text}
        </button>
      ))}
    </main>
  );
}

export function Blocked({ obstacle }: { obstacle: Obstacle }) {
  return (
    <main class="welcome" role="alert">
      <h2>
        <Icon name={obstacle.isFault ? "warning" : "info"} /> {obstacle.title}
      </h2>
      <p>{obstacle.advice}</p>
      {obstacle.remedies.map(({ title }, index) => (
        <button
          key={title}
          class={index === 0 ? "primary" : "secondary"}
          onClick={() => post({ kind: "remedy", title })}
        >
          {title}
        </button>
      ))}
    </main>
  );
}
