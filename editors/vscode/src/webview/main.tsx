// The chat's page. Every string that it is given is drawn as text.

import "@vscode/codicons/dist/codicon.css";
import "./styles/page.css";
import "./styles/entries.css";
import "./styles/markdown.css";
import "./styles/approval.css";
import "./styles/composer.css";

import { render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Entry, Surroundings } from "../chat/messages";
import { Composer } from "./composer";
import { post, useMessages } from "./extension";
import { Log } from "./log";
import { Blocked, Welcome } from "./welcome";

function Page() {
  const [entries, setEntries] = useState<Entry[]>([]);
  const [surroundings, setSurroundings] = useState<Surroundings>();
  useMessages((message) => {
    if (message.kind !== "update") return;
    setSurroundings(message.surroundings);
    if (message.isWhole) setEntries(message.entries);
    else if (message.entries.length > 0) setEntries((known) => merged(known, message.entries));
  });
  useLayoutEffect(() => post({ kind: "ready" }), []);

  return (
    <>
      {surroundings?.obstacle ? (
        <Blocked obstacle={surroundings.obstacle} />
      ) : entries.length > 0 ? (
        <Log entries={entries} isRunning={surroundings?.isRunning ?? false} />
      ) : (
        <Welcome needsModel={surroundings?.model === null} />
      )}
      <Composer {...(surroundings ?? { isRunning: false, mode: "ask", attachments: [], waiting: [] })} />
    </>
  );
}

/** An entry that is known keeps its place, and a new one goes last. */
function merged(known: Entry[], changed: Entry[]): Entry[] {
  return [...new Map([...known, ...changed].map((entry) => [entry.id, entry])).values()];
}

render(<Page />, document.body);
