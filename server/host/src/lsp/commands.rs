//! `workspace/executeCommand`: a twin of each method, for editors that cannot send custom requests.
//!
//! Such an editor shows neither a command's result nor its error, so both are also put on its screen.

use std::sync::Arc;

use purlin_protocol::failure::Failure;
use purlin_protocol::methods::{METHODS, Method};
use purlin_protocol::run::Decision;
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::lsp_types::{ExecuteCommandParams, MessageType, TextDocumentPositionParams};

use super::actions::RENAME;
use super::approvals::{ALLOW, DENY};
use super::arguments;
use super::documents::from_lsp;
use super::failure::{refused, usage};
use super::methods::{Answer, Audience};
use super::outline::Outline;
use super::session::Session;

const CANCEL: &str = "purlin.cancel";

pub(super) fn names() -> Vec<String> {
    METHODS.iter().filter_map(Method::twin).chain([ALLOW.into(), DENY.into()]).collect()
}

impl Session {
    pub(super) async fn execute(self: &Arc<Self>, params: ExecuteCommandParams) -> Result<Answer, Failure> {
        let outcome = self.execute_quietly(params).await;
        if let Some(outline) =
            outcome.as_ref().map_or_else(|failure| Some(Outline::of_failure(failure)), Outline::of_answer)
        {
            self.present(outline);
        }
        outcome
    }

    async fn execute_quietly(self: &Arc<Self>, params: ExecuteCommandParams) -> Result<Answer, Failure> {
        let ExecuteCommandParams { command, arguments, work_done_progress_params: progress } = params;
        match (command.as_str(), arguments.as_slice()) {
            (ALLOW, _) => self.approvals.answer(Decision::Allow)?,
            (DENY, _) => self.approvals.answer(Decision::Deny)?,
            (CANCEL, []) => self.runs.cancel_all(),
            (RENAME, [cursor]) if cursor.get("position").is_some() && cursor.get("newName").is_none() => {
                self.explain_how_to_name(cursor).await?;
            }
            _ => {
                let method = METHODS.iter().find(|method| method.twin().as_ref() == Some(&command));
                let method = method.ok_or_else(|| usage(format!("there is no command `{command}`")))?;
                let call = arguments::read(method.name, &command, &arguments)?;
                return self.answer(call, progress.work_done_token, Audience::Person).await;
            }
        }
        Ok(Answer::Nothing)
    }

    /// The code action arrives without a name from an editor that has no plugin to ask for one.
    async fn explain_how_to_name(self: &Arc<Self>, cursor: &Value) -> Result<(), Failure> {
        let cursor = TextDocumentPositionParams::deserialize(cursor).map_err(usage)?;
        self.blocking(move |session| {
            let path = session.documents.path(&cursor.text_document.uri)?;
            let text = session.documents.text(&path).map_err(refused)?;
            let place = text.position(text.utf16_offset(from_lsp(cursor.position)));
            let arguments =
                format!(r#""NewName" {} {} {}"#, Value::from(path.as_str()), place.line, place.column);
            session.editor.show(MessageType::INFO, &format!("to give the name, run {RENAME} {arguments}"));
            Ok(())
        })
        .await
    }
}
