//! The MCP client: one project's servers, their connections, and what each was last seen to offer.
//!
//! Only [`connection`] knows the SDK.

mod connection;
mod definitions;
mod placeholders;
mod registry;
pub(crate) mod tools;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use purlin_protocol::capabilities::ExtensionEntry;
use purlin_store::History;
use purlin_text::{one_line, write_atomically};
use purlin_tools::{Access, Call, Context, Definition, Effect, Need, Redactor, ToolError, counted};
use purlin_workspace::Workspace;
use serde::{Deserialize, Serialize};

use crate::foreign::{self, Arguments, Offer};
use crate::trust::digest;
use connection::Connection;
pub(crate) use definitions::{Server, find_servers};

const LISTED_BYTES: usize = 160;

/// What a server offers.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub protocol: String,
    pub instructions: Option<String>,
    pub tools: Vec<Offer>,
    pub resources: Vec<Item>,
    pub prompts: Vec<Item>,
}

/// A resource, a template for resources, or a prompt.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Item {
    name: String,
    #[serde(alias = "uriTemplate")]
    uri: Option<String>,
    description: Option<String>,
    arguments: Option<Vec<Item>>,
}

pub(crate) struct Connections {
    workspace: Arc<Workspace>,
    /// By the digest of each definition, so that one that has changed is another server.
    slots: Mutex<HashMap<String, Arc<Slot>>>,
}

struct Slot {
    server: Server,
    cache: PathBuf,
    state: Mutex<State>,
    connecting: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    connection: Option<Arc<Connection>>,
    listing: Option<Arc<Listing>>,
    fault: Option<String>,
}

/// A server as a call comes upon it: all that connecting takes, once its need is met.
pub(crate) struct Approach {
    slot: Arc<Slot>,
    workspace: Arc<Workspace>,
    time_limit: Duration,
    redactor: Redactor,
    is_allowed: bool,
}

impl Connections {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        Self { workspace, slots: Mutex::default() }
    }

    fn slot(&self, server: &Server) -> Arc<Slot> {
        let (key, root) = (server.claim().digest, self.workspace.root().path());
        let new = || {
            let name = digest(format!("{key} {}", root.display()));
            let cache = self.workspace.home().cache_folder().join("mcp").join(name).with_extension("json");
            let listing = std::fs::read(&cache).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
            let state = State { listing, ..State::default() }.into();
            Arc::new(Slot { server: server.clone(), cache, state, connecting: Default::default() })
        };
        self.slots.lock().entry(key.clone()).or_insert_with(new).clone()
    }

    /// Ends the servers that are no longer defined.
    pub fn keep_only(&self, servers: &[Server]) {
        let defined: HashSet<_> = servers.iter().map(|it| it.claim().digest).collect();
        self.slots.lock().retain(|digest, _| defined.contains(digest));
    }

    /// As of its latest connection, in this process or an earlier one.
    pub fn listing(&self, server: &Server) -> Option<Arc<Listing>> {
        self.slot(server).state.lock().listing.clone()
    }

    pub fn entry(&self, server: &Server, history: &History) -> ExtensionEntry {
        let slot = self.slot(server);
        let (running, state) = (slot.open().is_some(), slot.state.lock());
        let tools = state.listing.iter().flat_map(|it| &it.tools);
        let has_ended = state.connection.is_some() && !running;
        ExtensionEntry {
            name: server.name.clone(),
            description: server.description(state.listing.as_deref()),
            source: server.source.clone(),
            runs: server.runs(),
            trusted: server.is_trusted(history),
            running,
            fault: state.fault.clone().or_else(|| has_ended.then(|| "it has ended".to_owned())),
            tools: tools.map(|tool| server.tool_name(&tool.name)).collect(),
        }
    }

    pub fn approach(&self, server: &Server, context: &Context) -> (Option<Need>, Approach) {
        let slot = self.slot(server);
        let is_running = slot.open().is_some();
        let is_trusted = server.is_trusted(context.history());
        let need = (!is_running && !is_trusted).then(|| Need::Trust {
            title: format!("Start the MCP server {} of {}", server.name, server.source),
            command: server.runs(),
        });
        let (workspace, time_limit) = (self.workspace.clone(), context.settings().mcp_timeout);
        let is_allowed = is_trusted || need.is_some();
        (need, Approach { slot, workspace, time_limit, redactor: context.redactor(), is_allowed })
    }

    /// Says whether it was running.
    pub async fn disconnect(&self, server: &Server) -> bool {
        self.slot(server).close().await
    }

    pub async fn stop(&self) {
        let slots = std::mem::take(&mut *self.slots.lock());
        join_all(slots.values().map(|slot| slot.close())).await;
    }
}

impl Slot {
    fn open(&self) -> Option<Arc<Connection>> {
        self.state.lock().connection.clone().filter(|it| it.is_open())
    }

    async fn close(&self) -> bool {
        let (open, _ended) = (self.open(), self.state.lock().connection.take());
        self.state.lock().fault = None;
        join_all(open.iter().map(|connection| connection.close())).await;
        open.is_some()
    }
}

impl Approach {
    fn failed(&self, reason: &str) -> ToolError {
        ToolError::Failed(format!("the MCP server {} {reason}", self.slot.server.name))
    }

    /// A server that has ended is started again. `is_fresh` asks a running one for its lists anew.
    pub async fn connect(&self, is_fresh: bool) -> Result<(Arc<Connection>, Arc<Listing>), ToolError> {
        let (slot, _connecting) = (&self.slot, self.slot.connecting.lock().await);
        let (open, known) = (slot.open(), slot.state.lock().listing.clone());
        if let (Some(connection), Some(listing), false) = (open.clone(), known, is_fresh) {
            return Ok((connection, listing));
        }
        let connecting = async {
            let connection = match open {
                Some(connection) => connection,
                None if !self.is_allowed => return Err("has ended; call it again to start it".to_owned()),
                None => {
                    let target = placeholders::fill(&slot.server, &self.workspace, &self.redactor)?;
                    Connection::open(&target, &self.workspace, self.time_limit).await?.into()
                }
            };
            let listing = Arc::new(connection.list(self.time_limit).await?);
            Ok((connection, listing))
        };
        let connected =
            connecting.await.inspect_err(|fault| slot.state.lock().fault = Some(self.redactor.redact(fault)));
        let (connection, listing) = connected.map_err(|fault| self.failed(&fault))?;
        *slot.state.lock() =
            State { connection: Some(connection.clone()), listing: Some(listing.clone()), fault: None };
        if let (Some(folder), Ok(mut kept)) = (slot.cache.parent(), serde_json::to_value(&*listing)) {
            self.redactor.redact_json(&mut kept);
            // Without the cache, its tools are known only once it has been connected to.
            let _ = std::fs::create_dir_all(folder)
                .and_then(|()| write_atomically(&slot.cache, kept.to_string().as_bytes(), None));
        }
        Ok((connection, listing))
    }

    /// The tool that has this name here.
    pub fn find<'a>(&self, listing: &'a Listing, name: &str) -> Result<&'a Offer, ToolError> {
        let here = |tool: &Offer| self.slot.server.tool_name(&tool.name);
        listing.tools.iter().find(|tool| here(tool) == name).ok_or_else(|| {
            let names: Vec<_> = listing.tools.iter().map(here).collect();
            self.failed(&format!(
                "has no tool {name}; it has {}",
                if names.is_empty() { "none".to_owned() } else { names.join(", ") }
            ))
        })
    }
}

impl Listing {
    pub fn definitions(&self, server: &Server) -> impl Iterator<Item = Definition> {
        self.tools.iter().map(|tool| {
            let (server, name, access) = (server.clone(), server.tool_name(&tool.name), tool.access());
            tool.definition(name.clone(), move |arguments, context| {
                prepare(&server, (name.clone(), access), arguments, context)
            })
        })
    }

    /// For a model to choose from.
    pub fn describe(&self, server: &Server) -> String {
        let brief = |text: &Option<String>| {
            text.as_ref().map_or(String::new(), |it| format!(": {}", one_line(it, LISTED_BYTES)))
        };
        let counts =
            [(self.tools.len(), "tool"), (self.resources.len(), "resource"), (self.prompts.len(), "prompt")];
        let counts = counts.map(|(count, noun)| counted(count, noun)).join(", ");
        let mut lines = vec![format!("{} is connected, by MCP {}: {counts}.", server.name, self.protocol)];
        lines.extend(
            self.instructions.iter().map(|text| format!("It says: {}", one_line(text, 10 * LISTED_BYTES))),
        );
        lines.extend(
            self.tools
                .iter()
                .map(|it| format!("tool {}{}", server.tool_name(&it.name), brief(&it.description))),
        );
        lines.extend(
            self.resources.iter().map(|it| {
                format!("resource {}{}", it.uri.as_ref().unwrap_or(&it.name), brief(&it.description))
            }),
        );
        lines.extend(self.prompts.iter().map(|prompt| {
            let arguments: Vec<_> = prompt.arguments.iter().flatten().map(|it| &*it.name).collect();
            format!("prompt {}({}){}", prompt.name, arguments.join(", "), brief(&prompt.description))
        }));
        lines.join("\n")
    }
}

/// A call to a tool that its server has not been seen to have. It may change anything, for all we know.
pub(crate) fn unlisted_call(server: Server, name: &str, json: &str) -> Result<Call, ToolError> {
    let tool = (name.to_owned(), Access::Change);
    foreign::call(name, Access::Change, json, move |arguments, context| {
        prepare(&server, tool, arguments, context)
    })
    .map_err(|error| ToolError::invalid(name, error))
}

fn prepare(
    server: &Server,
    (name, access): (String, Access),
    arguments: Arguments,
    context: &Context,
) -> Result<Effect, ToolError> {
    let (need, approach) = context.catalog::<crate::Capabilities>()?.connections.approach(server, context);
    Ok(Effect::act(need.into_iter().chain([foreign::consent_to(&arguments)]), async move {
        let (connection, listing) = approach.connect(false).await?;
        let tool = approach.find(&listing, &name)?;
        if access.is_read_only() && !tool.access().is_read_only() {
            return Err(approach.failed(&format!("no longer says that {name} only reads; call it again")));
        }
        let outcome = connection.call(&tool.name, arguments, approach.time_limit).await;
        Ok(outcome.map_err(|fault| approach.failed(&fault))?.into_reply(&name))
    }))
}
