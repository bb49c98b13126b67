//! A tool's question to a language's own server, and its answer in our terms.

use purlin_agent::{Finding, Inquiry};
use purlin_config::LanguageServer;
use purlin_text::{RelPath, Utf16Position};
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::lsp_types::{self as lsp, GotoDefinitionResponse, HoverContents, MarkedString};

use super::Checkers;
use crate::lsp::from_lsp;

impl Checkers {
    pub(crate) async fn inquire(
        &self,
        setting: &LanguageServer,
        path: &RelPath,
        inquiry: Inquiry,
    ) -> Result<Finding, String> {
        let checker = self.for_file(setting, path).await.ok_or_else(|| match setting {
            LanguageServer::Disabled => "`lsp.disabled` is set, so no language server is started".to_owned(),
            _ => format!("no language server for {path} is on PATH; `lsp.command` names one"),
        })??;
        let at = |Utf16Position { line, character }| json!({"line": line, "character": character});
        let (method, params) = match inquiry {
            Inquiry::Hover(place) => ("hover", json!({"position": at(place)})),
            Inquiry::Definition(place) => ("definition", json!({"position": at(place)})),
            Inquiry::References(place) => {
                ("references", json!({"position": at(place), "context": {"includeDeclaration": true}}))
            }
            Inquiry::Format => ("formatting", json!({"options": {"tabSize": 4, "insertSpaces": true}})),
        };
        let answer = checker.ask(path, method, params).await?;
        Ok(match inquiry {
            Inquiry::Hover(_) => {
                Finding::Text(lsp::Hover::deserialize(answer).map(hover_text).unwrap_or_default())
            }
            Inquiry::Definition(_) | Inquiry::References(_) => {
                let places = targets(answer).into_iter();
                Finding::Places(
                    places
                        .filter_map(|(uri, start)| Some((uri.to_file_path().ok()?, from_lsp(start))))
                        .collect(),
                )
            }
            Inquiry::Format => {
                let edits = Vec::<lsp::TextEdit>::deserialize(answer).unwrap_or_default().into_iter();
                Finding::Edits(
                    edits.map(|it| (from_lsp(it.range.start)..from_lsp(it.range.end), it.new_text)).collect(),
                )
            }
        })
    }
}

/// Where the locations or the links in an answer start.
pub(super) fn targets(answer: Value) -> Vec<(lsp::Url, lsp::Position)> {
    match GotoDefinitionResponse::deserialize(answer) {
        Ok(GotoDefinitionResponse::Scalar(it)) => vec![(it.uri, it.range.start)],
        Ok(GotoDefinitionResponse::Array(all)) => {
            all.into_iter().map(|it| (it.uri, it.range.start)).collect()
        }
        Ok(GotoDefinitionResponse::Link(all)) => {
            all.into_iter().map(|it| (it.target_uri, it.target_selection_range.start)).collect()
        }
        Err(_) => Vec::new(),
    }
}

fn hover_text(hover: lsp::Hover) -> String {
    let text = |marked| match marked {
        MarkedString::String(text) => text,
        MarkedString::LanguageString(code) => code.value,
    };
    match hover.contents {
        HoverContents::Scalar(one) => text(one),
        HoverContents::Array(all) => all.into_iter().map(text).collect::<Vec<_>>().join("\n"),
        HoverContents::Markup(markup) => markup.value,
    }
}
