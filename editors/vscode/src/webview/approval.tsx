// A question before an edit, a command or a fetch. An edit can be taken in part, by file and by hunk.

import { useLayoutEffect, useState } from "preact/hooks";
import type { ApprovalCard, ChangedFile, Entry } from "../chat/messages";
import type { Decision, Hunk } from "../protocol/tasks";
import { sentence } from "../wording";
import { Fold, Icon, IconButton, Quoting, revealed } from "./controls";
import { Diff } from "./diff";
import { post } from "./extension";

interface Props {
  card: Entry<ApprovalCard>;
}

const DECISIONS = {
  allow: "Allowed",
  always: "Always allowed",
  deny: "Rejected",
  unanswered: "Not answered",
};

export function Approval({ card }: Props) {
  const { title, reason, detail, files, rejected, decision, comment } = card;
  const hunks = files.flatMap((file) => file.hunks).length;
  const share = rejected.length > 0 ? `${hunks - rejected.length} of ${hunks}` : undefined;
  const body = (
    <>
      {detail &&
        (detail.isDiff ? <Diff text={detail.text} /> : <pre class="detail">{revealed(detail.text)}</pre>)}
      {files.map((file) => (
        <File key={file.path} card={card} file={file} isOneOfMany={files.length > 1} />
      ))}
    </>
  );
  if (decision) {
    const verdict = decision === "allow" && share ? `Allowed ${share} hunks` : DECISIONS[decision];
    return (
      <Fold
        class="answered"
        summary={
          <span>
            {verdict}
            {comment.trim() && `: “${comment.trim()}”`}
          </span>
        }
      >
        <div class="card approval" aria-label={title}>
          {body}
        </div>
      </Fold>
    );
  }
  return (
    <section class="card approval waiting" role="group" aria-label={title}>
      <h3 class="line">
        <Icon name="shield" /> <span>{revealed(title)}?</span>
      </h3>
      {reason && (
        <p class="reason">
          <Quoting text={sentence(reason)} />
        </p>
      )}
      {body}
      <Answer card={card} share={share} isEmpty={hunks > 0 && rejected.length === hunks} />
    </section>
  );
}

function Answer({ card, share, isEmpty }: Props & { share: string | undefined; isEmpty: boolean }) {
  const { id, always } = card;
  const [comment, setComment] = useState(card.comment);
  const decide = (decision: Decision) => () => post({ kind: "decide", id, decision });
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (meansAllow(event) && !isEmpty) post({ kind: "decide", id, decision: "allow" });
    };
    window.addEventListener("keydown", listener, true);
    return () => window.removeEventListener("keydown", listener, true);
  }, [id, isEmpty]);
  return (
    <div class="answer">
      <input
        type="text"
        value={comment}
        placeholder="Comment for the model (optional)"
        aria-label="Comment for the model"
        onInput={({ currentTarget: { value } }) => {
          setComment(value);
          post({ kind: "comment", id, text: value });
        }}
      />
      <button class="primary" title="Ctrl+Enter" disabled={isEmpty} onClick={decide("allow")}>
        Allow{share && ` ${share}`}
      </button>
      <button class="secondary" onClick={decide("deny")}>
        Reject{card.files.length > 0 && share && " All"}
      </button>
      {always && !share && (
        <button class="link always" onClick={decide("always")}>
          Always allow <Quoting text={revealed(always)} />
        </button>
      )}
    </div>
  );
}

/** Not a key that is held down, nor one that sends a message. */
function meansAllow({ key, ctrlKey, metaKey, repeat, target }: KeyboardEvent): boolean {
  const isSending = target instanceof HTMLTextAreaElement && target.value !== "";
  return key === "Enter" && (ctrlKey || metaKey) && !repeat && !isSending;
}

function File({ card, file, isOneOfMany }: Props & { file: ChangedFile; isOneOfMany: boolean }) {
  const { path, fate, hunks } = file;
  const hasParts = hunks.length > 1;
  return (
    <div class="file">
      <header>
        <label>
          {(isOneOfMany || hasParts) && <Tick card={card} hunks={hunks} />}
          <span>{revealed(path)}</span> {fate && <small>{revealed(fate)}</small>}
        </label>
        {!card.decision && (
          <IconButton
            icon="diff-single"
            label="Open in the diff editor"
            onClick={() => post({ kind: "openDiff", id: card.id, path })}
          />
        )}
      </header>
      {hunks.map((hunk) => (
        <div key={hunk.id} class={card.rejected.includes(hunk.id) ? "hunk rejected" : "hunk"}>
          {hasParts && (
            <label>
              <Tick card={card} hunks={[hunk]} /> Line {hunk.line}
            </label>
          )}
          <Diff text={hunk.diff.replace(/^@@.*\n/, "")} />
        </div>
      ))}
    </div>
  );
}

function Tick({ card: { id, rejected, decision }, hunks }: Props & { hunks: Hunk[] }) {
  const ids = hunks.map((hunk) => hunk.id);
  const accepted = ids.filter((hunk) => !rejected.includes(hunk)).length;
  return (
    <input
      type="checkbox"
      checked={accepted === ids.length}
      indeterminate={accepted > 0 && accepted < ids.length}
      disabled={decision !== undefined}
      onChange={({ currentTarget }) =>
        post({ kind: "tick", id, hunks: ids, isAccepted: currentTarget.checked })
      }
    />
  );
}
