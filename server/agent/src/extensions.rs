//! What runs beside the agent's tasks: plugins, MCP servers, processes and the browser.

use purlin_config::McpServer;
use purlin_protocol::failure::Failure;
use purlin_protocol::run::Event;
use purlin_protocol::runtime::{PageReport, RuntimeParams, RuntimeReport};

use crate::delegation::worktrees;
use crate::{Agent, Timetable};

impl Agent {
    /// Starts the trusted plugins, if that has not been done. Returns a notice for each that has failed.
    pub async fn start_plugins(&self) -> Result<Vec<String>, Failure> {
        let notices =
            self.capabilities.start_plugins(&self.history().0, self.quiet_settings()?.mcp_timeout).await;
        Ok(notices.iter().map(|notice| self.redactor.redact(notice)).collect())
    }

    /// A secret could straddle two pieces of a reply, so plugins get it only whole, in `finished`.
    pub(crate) fn tell_plugins(&self, conversation: &str, event: &Event) {
        if !matches!(event, Event::Text { .. } | Event::Reasoning { .. }) {
            self.capabilities.tell_plugins(|| {
                let mut body = serde_json::json!(event);
                self.redactor.redact_json(&mut body);
                body["sessionId"] = conversation.into();
                body
            });
        }
    }

    /// For what goes to another agent besides a tool's text.
    pub fn without_secrets(&self, mut value: serde_json::Value) -> serde_json::Value {
        self.redactor.redact_json(&mut value);
        value
    }

    pub fn offer_server(&self, name: String, definition: McpServer) {
        self.capabilities.offer_server(name, definition);
    }

    /// It may block.
    pub fn runtime(&self, params: &RuntimeParams) -> Result<RuntimeReport, Failure> {
        let automations =
            Timetable::existing(self.workspace.home())?.map(|it| it.entries(self.workspace.root().path()));
        Ok(RuntimeReport {
            worktrees: worktrees::entries(&self.workspace, &self.history().0)?,
            automations: automations.transpose()?.unwrap_or_default(),
            ..self.runtime.report(params, &self.redactor)
        })
    }

    pub async fn page(&self) -> PageReport {
        self.runtime.page(&self.redactor).await
    }
}
