//! The tools for the machine that Purlin runs on: its databases, its documents, its programs and its state.

mod git;
mod language_server;
mod pdf;
mod programs;
mod records;
mod sqlite;
mod system;

use crate::Definition;

pub(crate) fn tools() -> Vec<Definition> {
    let mut tools = vec![
        Definition::of::<git::Status>(),
        Definition::of::<git::Diff>(),
        Definition::of::<git::Log>(),
        Definition::of::<git::Show>(),
        Definition::of::<git::Branches>(),
        Definition::of::<git::Worktrees>(),
    ];
    tools.extend(programs::tools());
    tools.extend([
        Definition::of::<sqlite::Schema>(),
        Definition::of::<sqlite::Query>(),
        Definition::of::<sqlite::Execute>(),
        Definition::of::<pdf::PdfText>(),
        Definition::of::<language_server::Hover>(),
        Definition::of::<language_server::GoToDefinition>(),
        Definition::of::<language_server::References>(),
        Definition::of::<language_server::Format>(),
        Definition::of::<system::SystemInfo>(),
        Definition::of::<system::Ports>(),
        Definition::of::<system::Variables>(),
        Definition::of::<records::RunHistory>(),
        Definition::of::<records::Usage>(),
    ]);
    tools
}
