//! The code actions on a symbol.

use std::sync::Arc;

use purlin_protocol::failure::Failure;
use purlin_protocol::params::Subject;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, CodeActionTriggerKind, Command,
};

use super::documents::from_lsp;
use super::session::Session;
use super::transport::internal_fault;

pub(super) const RENAME: &str = "purlin.rename";

/// Title and command. Both are refactorings, since other kinds are left out of some editors' menus.
const ACTIONS: [(&str, &str); 2] = [("Rename with graph", RENAME), ("Show change impact", "purlin.impact")];

impl Session {
    /// Editors ask whenever the cursor rests, so a place without a symbol gets an empty list, never an error.
    pub(super) async fn code_actions(
        self: &Arc<Self>,
        params: CodeActionParams,
    ) -> Result<Vec<CodeActionOrCommand>, Failure> {
        let is_wanted = params.context.only.is_none_or(|kinds| kinds.contains(&CodeActionKind::REFACTOR));
        let (text_document, position) = (params.text_document, params.range.start);
        let Some(path) = self.documents.path(&text_document.uri).ok().filter(|_| is_wanted) else {
            return Ok(Vec::new());
        };
        let cursor = purlin_workspace::Subject::Cursor(path, from_lsp(position));
        let is_automatic = params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
        let is_on_a_symbol = self.blocking(move |session| {
            // A mistake in the settings is reported when something is asked for, not at every cursor move.
            let Ok(workspace) = session.configured() else { return Ok(false) };
            let graph = if is_automatic { workspace.quick_questions() } else { workspace.questions() };
            Ok(graph.find(&cursor).is_ok())
        });
        if !is_on_a_symbol.await? {
            return Ok(Vec::new());
        }
        let argument = serde_json::to_value(Subject::Cursor { text_document, position })
            .map_err(|_| internal_fault())?;
        let actions = ACTIONS.map(|(title, command)| CodeAction {
            title: title.into(),
            kind: Some(CodeActionKind::REFACTOR),
            command: Some(Command::new(title.into(), command.into(), Some(vec![argument.clone()]))),
            ..CodeAction::default()
        });
        Ok(actions.map(CodeActionOrCommand::CodeAction).into())
    }
}
