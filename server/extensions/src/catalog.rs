//! Every tool, skill, MCP server and plugin of one project, to search, to prime and to report.

mod activation;
mod edition;
mod lifecycle;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use purlin_config::no_such;
use purlin_protocol::capabilities::{CapabilitiesReport, SkillReport, ToolEntry, Uses};
use purlin_store::History;
use purlin_text::one_line;
use purlin_tools::{Activation, Call, Definition, Registry, ToolError};
use purlin_workspace::{Query, Workspace};

use crate::mcp::{self, Connections, Server};
use crate::plugins::{self, Plugin, Plugins};
use crate::priming::{KERNEL, Primed, Wording, with_companions};
use crate::skills;
use edition::{Edition, Entry};

/// The kinds under which uses are stored.
pub const TOOL: &str = "tool";
pub const SKILL: &str = "skill";

const DESCRIPTION_BYTES: usize = 300;
const PRIMED_TOOLS: usize = 4;
const PRIMED_SKILLS: usize = 3;
/// How many of the best matches are judged for priming.
const CONSIDERED: u32 = 30;

/// It reads nothing until it is asked.
pub struct Capabilities {
    workspace: Arc<Workspace>,
    /// The tools of the crate above this one.
    more: fn() -> Vec<Definition>,
    native: OnceLock<Arc<Registry>>,
    pub(crate) connections: Connections,
    pub(crate) plugins: Plugins,
    /// The servers that an editor has offered.
    offered: Mutex<Vec<Server>>,
    edition: Mutex<Option<Arc<Edition>>>,
    warned_of: Mutex<HashSet<String>>,
}

fn all_tools() -> Registry {
    Registry::native().and(skills::tools()).and(mcp::tools::tools()).and(plugins::tools::tools())
}

impl Capabilities {
    pub fn new(workspace: Arc<Workspace>, more: fn() -> Vec<Definition>) -> Self {
        let (native, offered, edition, warned_of) = Default::default();
        let (connections, plugins) = (Connections::new(workspace.clone()), Plugins::new(workspace.clone()));
        Self { workspace, more, native, connections, plugins, offered, edition, warned_of }
    }

    /// Purlin's own tools.
    pub fn native(&self) -> Arc<Registry> {
        self.native
            .get_or_init(|| all_tools().and((self.more)()).installed_in(self.workspace.environment()).into())
            .clone()
    }

    /// With the tools of the plugins that run, and those that each server was last seen to have.
    pub fn registry(&self) -> Arc<Registry> {
        self.as_last_seen().registry.clone()
    }

    /// A call to any tool, even one of a server that has not been connected to. It may block.
    pub fn validate(&self, name: &str, arguments: &str) -> Result<Call, ToolError> {
        let edition = if self.native().knows(name) {
            return self.native().validate(name, arguments);
        } else {
            self.latest()
        };
        match edition.server_of(name).filter(|_| edition.registry.find(name).is_none()) {
            Some(server) => mcp::unlisted_call(server.clone(), name, arguments),
            None => edition.registry.validate(name, arguments),
        }
    }

    /// Looks at the disk again, and returns the warnings that it has not returned before.
    pub fn refresh(&self) -> Vec<String> {
        let (warnings, mut warned_of) = (self.latest().warnings(), self.warned_of.lock());
        let new = warnings.iter().filter(|it| !warned_of.contains(*it)).cloned().collect();
        *warned_of = warnings.into_iter().collect();
        new
    }

    pub(crate) fn look_again(&self) {
        self.latest();
    }

    fn latest(&self) -> Arc<Edition> {
        let mut slot = self.edition.lock();
        let edition = Edition::of(self, slot.take());
        slot.insert(edition).clone()
    }

    /// The disk is looked at again only if a server or a plugin has something else to offer.
    fn as_last_seen(&self) -> Arc<Edition> {
        let known = self.edition.lock().clone();
        known.filter(|edition| edition.is_current(self)).unwrap_or_else(|| self.latest())
    }

    pub(crate) fn server(&self, name: &str) -> Result<Server, ToolError> {
        named(("MCP server", "mcp"), name, &self.latest().servers, |it| &it.name)
    }

    pub(crate) fn plugin(&self, name: &str) -> Result<Plugin, ToolError> {
        named(("plugin", "plugins"), name, &self.latest().plugins, |it| &it.name)
    }

    /// A few tools and skills at most, however many there are. `query` is the words of `task` that count.
    pub fn prime(&self, task: &str, query: &Query) -> Vec<Primed> {
        let (wording, edition, mut primed) = (Wording::of(task), self.as_last_seen(), Vec::<Primed>::new());
        let tools = edition.registry.definitions().iter().filter(|it| !KERNEL.contains(&&*it.name));
        let mut called_for: Vec<_> =
            tools.filter_map(|tool| Some((&*tool.name, wording.reason_for_tool(tool)?))).collect();
        called_for.sort_by_key(|(tool, _)| !task.contains(tool));
        for (tool, reason) in called_for.into_iter().take(PRIMED_TOOLS) {
            for name in with_companions(tool) {
                let reason = if name == tool { reason.clone() } else { format!("it goes with {tool}") };
                let is_new = primed.iter().all(|it| it.name != name);
                primed.extend(is_new.then(|| Primed { name: name.to_owned(), description: None, reason }));
            }
        }
        if !query.is_empty() {
            let skills = edition.best(query, CONSIDERED).filter_map(|entry| {
                let Entry::Skill(skill) = entry else { return None };
                let description = Some(one_line(&skill.description, DESCRIPTION_BYTES));
                Some(Primed {
                    name: edition.handle(skill),
                    description,
                    reason: wording.reason_for_skill(query, skill)?,
                })
            });
            primed.extend(skills.take(PRIMED_SKILLS));
        }
        primed
    }

    pub fn report(&self, query: Option<&str>, history: &History) -> CapabilitiesReport {
        let (edition, usage) = (self.latest(), usage(history));
        let mut report = CapabilitiesReport { warnings: edition.warnings(), ..Default::default() };
        let entries: Vec<_> = match query.filter(|query| !query.trim().is_empty()) {
            Some(query) => edition.best(&Query::new(query), u32::MAX).collect(),
            None => edition.entries().collect(),
        };
        for entry in entries {
            match entry {
                Entry::Skill(skill) => report.skills.push(skill.entry(usage(SKILL, &skill.name))),
                Entry::Server(server, _) => report.servers.push(self.connections.entry(server, history)),
                Entry::Plugin(plugin) => report.plugins.push(self.plugins.entry(plugin, history)),
                Entry::Tool(tool) => report.tools.push(ToolEntry {
                    name: tool.name.clone(),
                    description: tool.description.clone(),
                    read_only: tool.is_read_only(),
                    risk: tool.risk(),
                    kernel: KERNEL.contains(&&*tool.name),
                    parameters: tool.parameters.clone(),
                    usage: usage(TOOL, &tool.name),
                }),
            }
        }
        report
    }

    /// `name` may end in `@VERSION`.
    pub fn skill(&self, name: &str, history: &History, min_trials: u32) -> Result<SkillReport, ToolError> {
        let (edition, (name, version)) = (self.latest(), skills::split_version(name));
        let skill = edition.library.find(name)?;
        skills::report(
            &self.workspace,
            skill,
            version,
            (history, min_trials),
            usage(history)(SKILL, &skill.name),
        )
    }

    /// `name` may end in `@VERSION`.
    pub fn open_skill(&self, name: &str, history: &History) -> Result<Activation, ToolError> {
        let (edition, (name, version)) = (self.latest(), skills::split_version(name));
        let skill = edition.library.find(name)?;
        Ok(skill.activate(&self.workspace, &*skills::text_of(&self.workspace, skill, version, history)?))
    }
}

/// `command` is the one that lists them.
fn named<T: Clone>(
    (kind, command): (&str, &str),
    name: &str,
    all: &[T],
    name_of: fn(&T) -> &str,
) -> Result<T, ToolError> {
    all.iter().find(|it| name_of(it) == name.trim()).cloned().ok_or_else(|| {
        let advice = format!("`purlin {command}` lists them, and says why any was left out");
        ToolError::Failed(no_such(kind, name, all.iter().map(name_of), &advice))
    })
}

/// A catalog is still of use when the history cannot be read.
fn usage(history: &History) -> impl Fn(&str, &str) -> Uses + use<> {
    let rows = history.uses().unwrap_or_default().into_iter();
    let all: HashMap<_, _> =
        rows.map(|it| ((it.kind, it.name), Uses { uses: it.count, last_used: Some(it.latest) })).collect();
    move |kind, name| all.get(&(kind.to_owned(), name.to_owned())).copied().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_name_only_tools_that_exist() {
        let registry = all_tools();
        for name in crate::priming::all_names() {
            assert!(registry.find(name).is_some(), "{name}");
        }
    }
}
