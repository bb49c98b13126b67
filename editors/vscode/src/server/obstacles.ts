// Why the server is not running, and what the user can do about it.

interface Remedy {
  title: string;
  command: string;
  argument?: string;
}

export interface Obstacle {
  title: string;
  advice: string;
  remedies: Remedy[];
  /** Something is broken, as opposed to not yet wanted. */
  isFault: boolean;
}

const SET_PATH = { title: "Set the Path", command: "workbench.action.openSettings", argument: "purlin.path" };
const TRY_AGAIN = { title: "Try Again", command: "purlin.server.restart" };

export const UNTRUSTED: Obstacle = {
  title: "This workspace is not trusted",
  advice: "Purlin edits files and runs commands, so it starts only once you trust the workspace.",
  remedies: [{ title: "Manage Workspace Trust", command: "workbench.trust.manage" }],
  isFault: false,
};

export const NO_FOLDER: Obstacle = {
  title: "No folder is open",
  advice: "Purlin works on the folders of your workspace.",
  remedies: [{ title: "Open a Folder", command: "workbench.action.files.openFolder" }],
  isFault: false,
};

export function missingBinary(setting: string): Obstacle {
  const advice = setting
    ? `The setting purlin.path is “${setting}”, which is no program. Mend it, or clear it to search PATH.`
    : "It is not on PATH. Copy bin/purlin from Purlin's release archive to ~/.local/bin, or set its path.";
  return {
    title: "The purlin program was not found",
    advice,
    remedies: [SET_PATH, TRY_AGAIN],
    isFault: true,
  };
}

export function keepsStopping(binary: string): Obstacle {
  return {
    title: "Purlin's server keeps stopping",
    advice: `The log has what “${binary} lsp” said. Your conversations are stored.`,
    remedies: [{ title: "Show the Log", command: "purlin.server.log" }, SET_PATH, TRY_AGAIN],
    isFault: true,
  };
}
