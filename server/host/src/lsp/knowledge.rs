//! The requests about what a model can be given: search, the planner's record, notes, the catalog, and what
//! its tools have left running.

use std::sync::Arc;

use purlin_agent::{Agent, Requester, counted};
use purlin_protocol::capabilities::{
    CapabilitiesParams, CapabilitiesReport, SkillParams, SkillReport, ToolParams, ToolReport,
};
use purlin_protocol::context::{WhyParams, WhyReport};
use purlin_protocol::failure::Failure;
use purlin_protocol::memory::{ChangeMemoryParams, MemoryParams, MemoryReport, RememberParams};
use purlin_protocol::methods;
use purlin_protocol::runtime::{PageReport, RuntimeParams, RuntimeReport};
use purlin_protocol::search::{SearchParams, SearchReport};
use serde::Serialize;
use serde_json::Value;
use tower_lsp::lsp_types::ProgressToken;
use tower_lsp::lsp_types::request::Request;

use super::methods::{Audience, read};
use super::runs::RunHost;
use super::session::Session;
use crate::fault::internal_fault;

pub(super) enum KnowledgeCall {
    Search(SearchParams),
    Why(WhyParams),
    Memory(MemoryParams),
    Remember(RememberParams),
    ChangeMemory(ChangeMemoryParams),
    Capabilities(CapabilitiesParams),
    Skill(SkillParams),
    Tool(ToolParams),
    Runtime(RuntimeParams),
    Page,
}

impl KnowledgeCall {
    /// `None` for a method of another subject.
    pub(super) fn read(method: &str, params: &Value) -> Result<Option<Self>, Failure> {
        Ok(Some(match method {
            methods::Search::METHOD => Self::Search(read(method, params)?),
            methods::Why::METHOD => Self::Why(read(method, params)?),
            methods::Memory::METHOD => Self::Memory(read(method, params)?),
            methods::Remember::METHOD => Self::Remember(read(method, params)?),
            methods::ChangeMemory::METHOD => Self::ChangeMemory(read(method, params)?),
            methods::Capabilities::METHOD => Self::Capabilities(read(method, params)?),
            methods::Skill::METHOD => Self::Skill(read(method, params)?),
            methods::Tool::METHOD => Self::Tool(read(method, params)?),
            methods::Runtime::METHOD => Self::Runtime(read(method, params)?),
            methods::Page::METHOD => Self::Page,
            _ => return Ok(None),
        }))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Knowledge {
    Search(SearchReport),
    Why(WhyReport),
    Memory(MemoryReport),
    Capabilities(CapabilitiesReport),
    Skill(SkillReport),
    Tool(ToolReport),
    Runtime(RuntimeReport),
    Page(PageReport),
}

impl Knowledge {
    pub(super) fn text(&self) -> String {
        let (first, more): (String, Vec<String>) = match self {
            Self::Why(WhyReport { text, .. })
            | Self::Memory(MemoryReport { text, .. })
            | Self::Skill(SkillReport { text, .. })
            | Self::Tool(ToolReport { result: text, .. }) => return text.clone(),
            Self::Search(SearchReport { text, warnings, .. }) => (text.clone(), warnings.clone()),
            Self::Runtime(RuntimeReport { output: Some(text), .. }) => return text.clone(),
            Self::Runtime(RuntimeReport { processes, tabs, .. }) => (
                format!(
                    "{} in the background, and {}",
                    counted(processes.len(), "program"),
                    counted(tabs.len(), "browser tab")
                ),
                processes
                    .iter()
                    .map(ToString::to_string)
                    .chain(tabs.iter().map(ToString::to_string))
                    .collect(),
            ),
            Self::Page(PageReport { tabs, console, network, .. }) => (
                tabs.iter().find(|tab| tab.current).map_or("No page is open".to_owned(), ToString::to_string),
                [&console[..], network].concat(),
            ),
            Self::Capabilities(CapabilitiesReport { tools, skills, servers, plugins, warnings, .. }) => {
                let entries = tools.iter().map(|it| (&it.name, &it.description));
                let entries = entries.chain(skills.iter().map(|it| (&it.name, &it.description)));
                let entries =
                    entries.chain(servers.iter().chain(plugins).map(|it| (&it.name, &it.description)));
                let lines = entries.map(|(name, description)| format!("{name}: {description}"));
                (
                    format!("{} and {}", counted(tools.len(), "tool"), counted(skills.len(), "skill")),
                    lines.chain(warnings.clone()).collect(),
                )
            }
        };
        [vec![first], more].concat().join("\n")
    }
}

impl Session {
    pub(super) async fn answer_knowledge(
        self: &Arc<Self>,
        call: KnowledgeCall,
        token: Option<ProgressToken>,
        audience: Audience,
    ) -> Result<Knowledge, Failure> {
        match call {
            KnowledgeCall::Search(params) => {
                let (aids, notice) = self.project.agent().search_aids()?;
                let mut report = self
                    .query("Searching", token, move |_, it| purlin_agent::search(it, &params, &aids))
                    .await?;
                report.warnings.extend(notice);
                Ok(Knowledge::Search(report))
            }
            KnowledgeCall::Why(params) => self.consult(|agent| agent.why(params)).await.map(Knowledge::Why),
            KnowledgeCall::Memory(params) => {
                self.consult(|agent| agent.memory(params)).await.map(Knowledge::Memory)
            }
            KnowledgeCall::Remember(params) => {
                self.consult(|agent| agent.remember(params)).await.map(Knowledge::Memory)
            }
            KnowledgeCall::ChangeMemory(params) => {
                self.consult(|agent| agent.change_memory(params)).await.map(Knowledge::Memory)
            }
            KnowledgeCall::Capabilities(CapabilitiesParams { query, no_start }) => {
                if !no_start {
                    self.project.agent().start_plugins().await?;
                }
                self.consult(move |agent| agent.capabilities(query.as_deref()))
                    .await
                    .map(Knowledge::Capabilities)
            }
            KnowledgeCall::Runtime(params) => {
                self.blocking(move |it| it.project.agent().runtime(&params)).await.map(Knowledge::Runtime)
            }
            KnowledgeCall::Page => Ok(Knowledge::Page(self.project.agent().page().await)),
            KnowledgeCall::Skill(SkillParams { name }) => {
                self.consult(move |agent| agent.skill(&name)).await.map(Knowledge::Skill)
            }
            KnowledgeCall::Tool(params) => self.call_tool(params, audience).await.map(Knowledge::Tool),
        }
    }

    async fn consult<T: Send + 'static>(
        self: &Arc<Self>,
        ask: impl FnOnce(&Agent) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let asking = move |session: &Self| {
            session.look_at_the_disk();
            ask(session.project.agent())
        };
        self.blocking(asking).await
    }

    /// Dropping the future cancels the call, which still goes on until what it has changed is recorded.
    async fn call_tool(
        self: &Arc<Self>,
        params: ToolParams,
        audience: Audience,
    ) -> Result<ToolReport, Failure> {
        let (session, host, unfinished) = (self.clone(), RunHost::new(self, audience), self.begin_work());
        let cancel = self.closed.child_token();
        let _stop_when_dropped = cancel.clone().drop_guard();
        let calling = async move {
            (session.project.agent().call_tool(params, Requester::User, &host, &cancel).await, unfinished).0
        };
        tokio::spawn(calling).await.map_err(|_| internal_fault())?
    }
}
