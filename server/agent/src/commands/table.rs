//! The one table of built-in slash commands.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    Checkpoints,
    Clear,
    Compact,
    Cost,
    Exit,
    Help,
    Login,
    Logout,
    Model,
    Mouse,
    Permissions,
    Plan,
    Redo,
    Restore,
    Resume,
    Savings,
    Secrets,
    Sessions,
    Steps,
    Trust,
    Undo,
}

/// Each with its name, what may follow that, and what it does.
#[rustfmt::skip]
pub(super) const BUILTINS: [(Builtin, &str, &str, &str); 21] = [
    (Builtin::Help, "help", "", "List the commands"),
    (Builtin::Plan, "plan", "[off | TASK]", "Let the agent look and change nothing"),
    (Builtin::Undo, "undo", "[N]", "Revert what the last task changed, and keep your own edits"),
    (Builtin::Redo, "redo", "[N]", "Make an undone task's changes again"),
    (Builtin::Checkpoints, "checkpoints", "", "List the checkpoints"),
    (Builtin::Restore, "restore", "N", "Go back to a checkpoint, after a preview"),
    (Builtin::Sessions, "sessions", "", "List this project's conversations"),
    (Builtin::Resume, "resume", "N | NAME | name NAME", "Go on with another conversation, or name this one"),
    (Builtin::Clear, "clear", "", "Start a new conversation; this one is kept"),
    (Builtin::Compact, "compact", "", "Replace the conversation so far with its facts"),
    (Builtin::Steps, "steps", "", "Show the model's list of steps"),
    (Builtin::Savings, "savings", "", "Show the tokens that were not sent"),
    (Builtin::Model, "model", "[N | SPEC]", "List the models, or switch to one"),
    (Builtin::Cost, "cost", "", "Show what this conversation has cost"),
    (Builtin::Login, "login", "[PROVIDER]", "Keep a provider's key in the keychain"),
    (Builtin::Logout, "logout", "[PROVIDER]", "Delete that key"),
    (Builtin::Secrets, "secrets", "[on | off]", "Switch the redaction of secrets"),
    (Builtin::Permissions, "permissions", "[forget]", "Show the rules, or forget what you always allowed"),
    (Builtin::Trust, "trust", "[off]", "Let the project's hooks and allow rules count"),
    (Builtin::Mouse, "mouse", "[off]", "Scroll with the wheel, in place of selecting text"),
    (Builtin::Exit, "exit", "", "Leave"),
];
