//! The one table of built-in slash commands.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    Automations,
    Bridge,
    Checkpoints,
    Clear,
    Compact,
    Cost,
    Exit,
    Help,
    Login,
    Logout,
    Memory,
    Model,
    Mouse,
    Permissions,
    Plan,
    Redo,
    Restore,
    Resume,
    RunPlan,
    Savings,
    Secrets,
    Sessions,
    Skill,
    Steps,
    Trust,
    Undo,
    Why,
    Worktrees,
}

impl Builtin {
    /// Whether a project's command of this name takes its place. One that guards something must be what it seems.
    pub(super) fn yields(self) -> bool {
        matches!(
            self,
            Self::Automations
                | Self::Bridge
                | Self::Memory
                | Self::Mouse
                | Self::RunPlan
                | Self::Skill
                | Self::Why
                | Self::Worktrees
        )
    }
}

/// Each with its name, what may follow that, and what it does.
#[rustfmt::skip]
pub(super) const BUILTINS: [(Builtin, &str, &str, &str); 28] = [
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
    (Builtin::Why, "why", "[PATH]", "Show what the last task was given, and why"),
    (Builtin::Memory, "memory", "[WORDS]", "List or search the notes"),
    (Builtin::Skill, "skill", "[NAME TASK]", "List the skills, or do a task with one"),
    (Builtin::RunPlan, "runplan", "FILE | resume [N]", "Run a plan of tasks, or go on with the last"),
    (Builtin::Worktrees, "worktrees", "[review | integrate | discard NAME]", "See to the work that helpers have left"),
    (Builtin::Bridge, "bridge", "NAME TASK", "Hand a task to another agent, or to `auto`"),
    (Builtin::Automations, "automations", "[NAME]", "List the automations, or one's runs"),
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
