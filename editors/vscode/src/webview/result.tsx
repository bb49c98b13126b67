// A report of the graph, in short. The Impact view has all of it.

import { type Outline, placeLabel, type Row } from "../graph/outline";
import { Fold, Icon } from "./controls";
import { post } from "./extension";

const LISTED_ROWS = 6;

interface Props {
  id: number;
  outline: Outline;
  /** The user asked for it. One that a model asked for starts folded. */
  isAnswer: boolean;
}

export function Result({ id, outline, isAnswer }: Props) {
  const summary = (
    <span>
      <strong>{outline.title}</strong> <small>{outline.summary}</small>
    </span>
  );
  if (outline.groups.length === 0) return <p class="card result">{summary}</p>;
  return (
    <Fold class="card result" summary={summary} isOpen={isAnswer}>
      {outline.groups.map(({ title, rows, needsAttention }) => (
        <section key={title}>
          <h4 class={needsAttention ? "warning" : ""}>{title}</h4>
          {rows.slice(0, LISTED_ROWS).map((row, index) => (
            <RowView key={index} {...row} />
          ))}
          {rows.length > LISTED_ROWS && <small>and {rows.length - LISTED_ROWS} more</small>}
        </section>
      ))}
      <button class="link" onClick={() => post({ kind: "showInTree", id })}>
        Open in the Impact view
      </button>
    </Fold>
  );
}

function RowView({ label, note, icon, place }: Row) {
  const title = [label, place && placeLabel(place), note].filter(Boolean).join("\n");
  return (
    <button
      class="row"
      title={title}
      disabled={!place}
      onClick={() => place && post({ kind: "goTo", place })}
    >
      <Icon name={icon} />
      <span>{label}</span>
      {place && <small>{placeLabel(place)}</small>}
    </button>
  );
}
