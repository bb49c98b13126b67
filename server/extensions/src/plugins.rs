//! Plugins: programs of the user's choosing that add tools, skills and MCP servers, and hear of events.
//!
//! What a plugin adds is worked out from the processes that run now. So one that stops or crashes takes all of
//! it along, and nothing has to be unregistered.

mod install;
mod process;
mod shelf;
mod staging;
pub(crate) mod tools;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use purlin_protocol::capabilities::ExtensionEntry;
use purlin_store::History;
use purlin_tools::{Context, Definition, Effect, Registry, ToolError};
use purlin_workspace::Workspace;
use serde_json::Value;

use crate::foreign::{self, Arguments, is_a_tool_name};
use crate::mcp::Server;
use process::Process;
pub(crate) use shelf::{Plugin, find_plugins};

const TOOL_NAMES: &str = "use at most 64 letters, digits, `_` and `-`, and no `mcp__` in front";

pub(crate) struct Plugins {
    workspace: Arc<Workspace>,
    /// Each that has been started or stopped in this process, and so is not started by itself again.
    known: Mutex<BTreeMap<String, Standing>>,
    starting: tokio::sync::Mutex<()>,
    /// Those that a model may replace.
    installed_by_a_model: Mutex<HashSet<String>>,
}

enum Standing {
    Started(Arc<Started>),
    Failed(String),
    Stopped,
}

pub(crate) struct Started {
    plugin: Plugin,
    process: Process,
}

impl Plugins {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        Self {
            workspace,
            known: Mutex::default(),
            starting: Default::default(),
            installed_by_a_model: Mutex::default(),
        }
    }

    fn started(&self) -> Vec<Arc<Started>> {
        let started =
            |it: &Standing| if let Standing::Started(started) = it { Some(started.clone()) } else { None };
        self.known.lock().values().filter_map(started).collect()
    }

    pub fn running(&self) -> Vec<Arc<Started>> {
        self.started().into_iter().filter(|it| it.process.is_running()).collect()
    }

    pub fn find_running(&self, name: &str) -> Option<Arc<Started>> {
        self.running().into_iter().find(|it| it.plugin.name == name)
    }

    fn data_folder(&self, name: &str) -> PathBuf {
        self.workspace.home().data_folder().join("plugins").join(name)
    }

    /// Starts the trusted plugins that have not had their turn. Returns what the user has not yet been told: those
    /// that did not start, and those that have crashed.
    pub async fn start_trusted(
        &self,
        native: impl Fn() -> Arc<Registry>,
        history: &History,
        time_limit: Duration,
    ) -> Vec<String> {
        let (_starting, mut notices) = (self.starting.lock().await, Vec::new());
        for crashed in self.started().iter().filter(|it| !it.process.is_running()) {
            notices.push(self.note_fault(&crashed.plugin, crashed.process.how_it_ended().await).to_string());
        }
        let (mut waiting, history) = (find_plugins(&self.workspace).0, history.clone());
        waiting.retain(|it| !self.known.lock().contains_key(&it.name));
        if !waiting.is_empty() {
            let trusted = purlin_tools::blocking(move || {
                Vec::from_iter(waiting.into_iter().filter(|it| it.is_trusted(&history)))
            });
            let (trusted, native) = (trusted.await.unwrap_or_default(), native());
            let started =
                join_all(trusted.iter().map(|plugin| self.start(plugin, &native, time_limit))).await;
            notices.extend(started.into_iter().filter_map(Result::err).map(|it| it.to_string()));
        }
        notices
    }

    fn note_fault(&self, plugin: &Plugin, fault: String) -> ToolError {
        let error = ToolError::Failed(format!("the plugin {} {fault}", plugin.name));
        self.known.lock().insert(plugin.name.clone(), Standing::Failed(format!("it {fault}")));
        error
    }

    /// In place of any process that it has now.
    pub async fn start(
        &self,
        plugin: &Plugin,
        native: &Registry,
        time_limit: Duration,
    ) -> Result<Arc<Started>, ToolError> {
        self.stop(&plugin.name).await;
        let process =
            Process::start(plugin, &self.workspace, &self.data_folder(&plugin.name), time_limit).await;
        let process =
            process.and_then(|process| self.refuse_clashes(&plugin.name, &process, native).map(|()| process));
        let process = process.map_err(|fault| self.note_fault(plugin, fault))?;
        let started = Arc::new(Started { plugin: plugin.clone(), process });
        self.known.lock().insert(plugin.name.clone(), Standing::Started(started.clone()));
        Ok(started)
    }

    /// A tool's name is what the user's rules go by, so none may take another's.
    fn refuse_clashes(&self, plugin: &str, process: &Process, native: &Registry) -> Result<(), String> {
        let others = self.running();
        let others = others.iter().filter(|it| it.plugin.name != plugin);
        let mut taken: HashSet<_> = others.flat_map(|it| it.tool_names()).collect();
        for name in process.contribution.tools.iter().map(|tool| &tool.name) {
            if !is_a_tool_name(name) || name.starts_with("mcp__") {
                return Err(format!("has a tool named {name:?}; {TOOL_NAMES}"));
            } else if native.knows(name) || !taken.insert(name.clone()) {
                return Err(format!("has a tool named {name}, which is taken"));
            }
        }
        Ok(())
    }

    pub async fn stop(&self, name: &str) {
        let before = self.known.lock().insert(name.to_owned(), Standing::Stopped);
        if let Some(Standing::Started(started)) = before {
            started.process.stop().await;
        }
    }

    pub async fn stop_all(&self) {
        join_all(self.started().iter().map(|it| self.stop(&it.plugin.name))).await;
    }

    /// `event` is made only if somebody may be listening.
    pub fn tell(&self, event: impl FnOnce() -> Value) {
        let running = self.running();
        if !running.is_empty() {
            let event = event();
            running.iter().for_each(|it| it.process.tell(&event));
        }
    }

    pub fn entry(&self, plugin: &Plugin, history: &History) -> ExtensionEntry {
        let running = self.find_running(&plugin.name);
        let fault = match self.known.lock().get(&plugin.name) {
            Some(Standing::Failed(fault)) => Some(fault.clone()),
            Some(Standing::Started(_)) if running.is_none() => Some("it has ended".to_owned()),
            _ => None,
        };
        ExtensionEntry {
            name: plugin.name.clone(),
            description: plugin.description.clone(),
            source: plugin.source(),
            runs: plugin.words().join(" "),
            trusted: plugin.is_trusted(history),
            running: running.is_some(),
            fault,
            tools: running.map(|it| it.tool_names()).unwrap_or_default(),
        }
    }
}

impl Started {
    pub fn tool_names(&self) -> Vec<String> {
        self.process.contribution.tools.iter().map(|tool| tool.name.clone()).collect()
    }

    pub fn definitions(&self) -> impl Iterator<Item = Definition> {
        self.process.contribution.tools.iter().map(|tool| {
            let (plugin, name) = (self.plugin.name.clone(), tool.name.clone());
            tool.definition(name.clone(), move |arguments, context| {
                prepare(plugin.clone(), name.clone(), arguments, context)
            })
        })
    }

    pub fn skill_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.process.contribution.skills.iter().map(|folder| self.plugin.folder.join(folder))
    }

    pub fn servers(&self) -> impl Iterator<Item = Server> {
        self.process.contribution.mcp_servers.iter().map(|(name, definition)| Server {
            name: name.clone(),
            source: format!("the plugin {}", self.plugin.name),
            is_projects: false,
            definition: definition.clone(),
        })
    }

    pub fn describe(&self) -> String {
        let contribution = &self.process.contribution;
        let tools = contribution
            .tools
            .iter()
            .map(|it| format!("tool {}: {}", it.name, it.description.as_deref().unwrap_or("")));
        let skills = contribution.skills.iter().map(|folder| format!("skills in {}", folder.display()));
        let servers = contribution.mcp_servers.keys().map(|name| format!("MCP server {name}"));
        purlin_tools::wording::listing(
            format!("{} is running", self.plugin.name),
            tools.chain(skills).chain(servers),
        )
    }
}

fn prepare(
    plugin: String,
    tool: String,
    arguments: Arguments,
    context: &Context,
) -> Result<Effect, ToolError> {
    let (catalog, time_limit) = (context.catalog::<crate::Capabilities>()?, context.settings().mcp_timeout);
    Ok(Effect::act([foreign::consent_to(&arguments)], async move {
        let failed = |fault: &str| ToolError::Failed(format!("the plugin {plugin} {fault}"));
        let started =
            catalog.plugins.find_running(&plugin).ok_or_else(|| failed("is not running; activate it"))?;
        Ok(started
            .process
            .call(&tool, arguments, time_limit)
            .await
            .map_err(|fault| failed(&fault))?
            .into_reply(&tool))
    }))
}
