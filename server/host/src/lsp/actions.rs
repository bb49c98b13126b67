//! The code actions: the graph's on a symbol, and the model's on some lines.

mod tasks;

use std::sync::Arc;

use purlin_graph::{Kind, Symbol};
use purlin_protocol::actions::Input;
use purlin_protocol::failure::Failure;
use purlin_workspace::{Questions, Subject};
use serde_json::{Value, json};
use tasks::Place;
pub(super) use tasks::{ASK_TITLE, EDIT_PREFIX, EDIT_TITLE};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionTriggerKind, Command, MessageType,
};

use super::commands::{AFFECTED_TESTS, RENAME};
use super::documents::from_lsp;
use super::session::Session;

/// A refactoring, since other kinds are left out of some editors' menus.
pub(super) fn action(title: &str, command: &str, argument: Value) -> CodeAction {
    CodeAction {
        title: title.into(),
        kind: Some(CodeActionKind::REFACTOR),
        command: Some(Command::new(title.into(), command.into(), Some(vec![argument]))),
        ..CodeAction::default()
    }
}

pub(super) fn new_name_input(symbol: &str, initial: &str) -> Input {
    let title = format!("Rename {symbol} to");
    Input { field: "newName".into(), title, initial: initial.into(), prefix: String::new() }
}

pub(super) fn is_function(symbol: &Symbol) -> bool {
    matches!(symbol.kind, Kind::Function | Kind::Method | Kind::Constructor)
}

impl Session {
    /// Editors ask whenever the cursor rests, so a place with nothing to offer gets an empty list, never an error.
    pub(super) async fn code_actions(
        self: &Arc<Self>,
        params: CodeActionParams,
    ) -> Result<Vec<CodeAction>, Failure> {
        let only = params.context.only.clone();
        let mut actions =
            self.blocking(move |session| Ok(session.actions_at(&params).unwrap_or_default())).await?;
        actions.extend(self.desk.reminder());
        actions.retain(|it| {
            only.as_ref().is_none_or(|kinds| kinds.iter().any(|kind| it.kind.as_ref() == Some(kind)))
        });
        Ok(actions)
    }

    fn actions_at(&self, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
        let path = self.documents.path(&params.text_document.uri).ok()?;
        let is_automatic = params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
        // A mistake in the settings is reported when something is asked for, not at every cursor move.
        let is_invoked = params.context.trigger_kind == Some(CodeActionTriggerKind::INVOKED);
        let say = |failure: &Failure| {
            if is_invoked {
                self.editor.show(MessageType::ERROR, &failure.message);
            }
        };
        let workspace = self.configured().inspect_err(say).ok()?;
        let graph = if is_automatic { workspace.quick_questions() } else { workspace.questions() };

        let target = graph.find(&Subject::Cursor(path.clone(), from_lsp(params.range.start))).ok();
        let cursor = json!({"textDocument": params.text_document, "position": params.range.start});
        let mut actions = target.map(|it| on_symbol(&graph, &it.symbol, &cursor)).unwrap_or_default();

        let forwarded = self.forwarded.borrow().get(&path).map(|(_, said)| said.clone()).unwrap_or_default();
        let place = Place {
            file: params.text_document.uri.to_file_path().ok()?.to_str()?.to_owned(),
            text: self.documents.text(&path).ok()?,
            functions: graph
                .graph()
                .outline(&path)
                .unwrap_or_default()
                .into_iter()
                .filter(is_function)
                .collect(),
            range: params.range,
        };
        actions.extend(place.run_comment());
        actions.extend(place.fixes(params.context.diagnostics.iter().chain(&forwarded)));
        // Else a light bulb would follow the cursor everywhere.
        if !is_automatic || place.is_selection() {
            actions.extend(place.free_tasks());
        }
        Some(actions)
    }
}

fn on_symbol(graph: &Questions<'_>, symbol: &Symbol, cursor: &Value) -> Vec<CodeAction> {
    let asking = |input: Input| {
        let mut argument = cursor.clone();
        argument["input"] = json!(input);
        argument
    };
    let own_name = symbol.name.rsplit('.').next().unwrap_or_default();
    let mut actions = vec![
        action("Rename with graph", RENAME, asking(new_name_input(&symbol.name, own_name))),
        action("Show change impact", "purlin.impact", cursor.clone()),
        action("Show affected tests", AFFECTED_TESTS, cursor.clone()),
    ];
    if is_function(symbol) {
        let title = format!("Change {}: add DECLARATION=ARGUMENT; remove NAME; order A,B", symbol.name);
        let input = Input { field: "change".into(), title, ..Input::default() };
        actions.push(action("Change signature", "purlin.signature", asking(input)));
    }
    if can_be_implemented(graph, symbol) {
        actions.push(action("Find missing implementations", "purlin.missingImpls", cursor.clone()));
    }
    actions
}

fn can_be_implemented(graph: &Questions<'_>, symbol: &Symbol) -> bool {
    let is_contract = |it: &Symbol| matches!(it.kind, Kind::Interface | Kind::Trait | Kind::Class);
    let neighbours = || graph.graph().outline(symbol.place.origin.in_project()?).ok();
    let holds_it = |it: &Symbol| is_contract(it) && it.extent.contains(&symbol.extent.start);
    is_contract(symbol)
        || (symbol.kind == Kind::Method && neighbours().is_some_and(|all| all.iter().any(holds_it)))
}
