// How a task ended: its error, its flags, the files that it changed, and what it cost.

import type { Ending } from "../protocol/tasks";
import { count, sentence } from "../wording";
import { Icon, PlaceLink, Quoting } from "./controls";
import { post } from "./extension";

const LISTED_FILES = 12;
const FLAGS: Partial<Record<string, string>> = {
  cancelled: "Stopped",
  checkFailed: "The check failed",
  costLimit: "Cost limit reached",
  deadCode: "New dead code",
  doubtfulSites: "Doubtful sites remain",
  emptyTests: "Empty tests",
  incompleteChange: "Sites were left behind",
  noChange: "Nothing was changed",
  notApproved: "A step was not approved",
  repeatedCall: "The model went in circles",
  replyCutOff: "The reply was cut off",
  stubs: "Stubs",
  testsNotRun: "Not tested since the last edit",
  turnLimit: "Turn limit reached",
};

export function Summary({ ending }: { ending: Ending }) {
  const { error, flags, findings, outcome, command } = ending;
  // The user did these, and needs no alarm about them.
  const isExpected =
    flags.length > 0 && flags.every((flag) => flag === "cancelled" || flag === "notApproved");
  return (
    <footer class="ending" data-outcome={outcome}>
      {error && !isExpected && (
        <p class="line notice error">
          <Icon name="error" /> <Quoting text={sentence(error.message)} />
        </p>
      )}
      {findings.map((finding, index) => (
        <p key={index}>
          <PlaceLink place={finding} /> <Quoting text={finding.message} />
        </p>
      ))}
      {flags.length > 0 && (
        <p class="flags">
          {flags.map((flag) => (
            <span key={flag} title={error?.message}>
              {FLAGS[flag] ?? flag}
            </span>
          ))}
        </p>
      )}
      {!command && ending.changedFiles.length > 0 && <Changes {...ending} />}
      {!command && outcome !== "misconfigured" && <small title={ending.model}>{cost(ending)}</small>}
    </footer>
  );
}

function Changes({ changedFiles, checkpoint }: Ending) {
  const more = changedFiles.length - LISTED_FILES;
  return (
    <div class="card changes">
      <header>
        <strong>{count(changedFiles.length, "file")} changed</strong>
        {checkpoint !== undefined && (
          <button
            class="quiet"
            title="Take back this task's changes"
            onClick={() => post({ kind: "undo", checkpoint })}
          >
            <Icon name="discard" /> Undo
          </button>
        )}
      </header>
      {changedFiles.slice(0, LISTED_FILES).map((path) => (
        <PlaceLink key={path} place={{ path }} />
      ))}
      {more > 0 && <small>and {more} more</small>}
    </div>
  );
}

function cost({ usage, durationMs, model, modelReason }: Ending): string {
  const time = `${(durationMs / 1000).toFixed(1)} s`;
  if (usage.modelCalls === 0) return `No model call · ${time}`;
  const tokens = `${count(usage.inputTokens, "token")} in, ${usage.outputTokens.toLocaleString("en")} out`;
  const dollars =
    usage.costUsd === null ? "cost unknown" : usage.costUsd > 0 && `$${usage.costUsd.toFixed(4)}`;
  const choice = model && modelReason && `${model}: ${modelReason}`;
  return [count(usage.modelCalls, "call"), tokens, dollars, time, choice].filter(Boolean).join(" · ");
}
