//! Every tool and skill of one project, to search, to prime and to activate.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use purlin_config::likely;
use purlin_protocol::capabilities::{CapabilitiesReport, SkillReport, ToolEntry, Uses};
use purlin_store::{History, WordIndex};
use purlin_text::one_line;
use purlin_tools::{Activation, Catalog, Definition, Registry, ToolError};
use purlin_workspace::{Query, Workspace, terms_of};

use crate::priming::{KERNEL, Primed, Wording, cues, with_companions};
use crate::skills::{self, Library, Skill};

/// The kinds under which uses are stored.
pub const TOOL: &str = "tool";
pub const SKILL: &str = "skill";

const DESCRIBED: u32 = 8;
const DESCRIPTION_BYTES: usize = 300;
const PRIMED_TOOLS: usize = 4;
const PRIMED_SKILLS: usize = 3;
/// How many of the best matches are judged for priming.
const CONSIDERED: u32 = 30;

/// It reads nothing until it is asked.
pub struct Capabilities {
    workspace: Arc<Workspace>,
    registry: OnceLock<Registry>,
    edition: Mutex<Option<Arc<Edition>>>,
    warned_of: Mutex<HashSet<String>>,
}

/// The catalog of one moment. In its index the tools come first, and then the skills.
struct Edition {
    library: Library,
    index: OnceLock<WordIndex>,
}

enum Entry<'a> {
    Tool(&'a Definition),
    Skill(&'a Skill),
}

impl Capabilities {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        Self { workspace, registry: OnceLock::new(), edition: Mutex::default(), warned_of: Mutex::default() }
    }

    pub fn registry(&self) -> &Registry {
        self.registry.get_or_init(|| {
            Registry::native().and(skills::tools()).installed_in(self.workspace.environment())
        })
    }

    /// Looks at the skills' folders again, and returns the warnings that it has not returned before.
    pub fn refresh(&self) -> Vec<String> {
        let (edition, mut warned_of) = (self.latest(), self.warned_of.lock());
        let new = edition.library.warnings.iter().filter(|it| !warned_of.contains(*it)).cloned().collect();
        *warned_of = edition.library.warnings.iter().cloned().collect();
        new
    }

    fn latest(&self) -> Arc<Edition> {
        let mut slot = self.edition.lock();
        let library = Library::scan(&self.workspace, slot.as_ref().map(|edition| &edition.library));
        let unchanged = slot.take().filter(|edition| edition.library.lists_the_same_as(&library));
        slot.insert(unchanged.unwrap_or_else(|| Edition { library, index: OnceLock::new() }.into())).clone()
    }

    fn as_last_seen(&self) -> Arc<Edition> {
        let known = self.edition.lock().clone();
        known.unwrap_or_else(|| self.latest())
    }

    fn entries<'a>(&'a self, edition: &'a Edition) -> impl Iterator<Item = Entry<'a>> {
        let skills = edition.library.skills.iter().map(Entry::Skill);
        self.registry().definitions().iter().map(Entry::Tool).chain(skills)
    }

    fn best<'a>(
        &'a self,
        edition: &'a Edition,
        query: &Query,
        limit: u32,
    ) -> impl Iterator<Item = Entry<'a>> + use<'a> {
        let words = |entry| match entry {
            Entry::Tool(tool) => (
                terms_of(&tool.name),
                terms_of(&format!("{} {}", tool.description, cues(&tool.name).join(" "))),
            ),
            Entry::Skill(skill) => (terms_of(&skill.name), terms_of(&skill.description)),
        };
        let index = edition.index.get_or_init(|| WordIndex::of(self.entries(edition).map(words)));
        let tools = self.registry().definitions();
        index.best(&query.terms(), limit).into_iter().map(move |place| match tools.get(place) {
            Some(tool) => Entry::Tool(tool),
            None => Entry::Skill(&edition.library.skills[place - tools.len()]),
        })
    }

    /// A few tools and skills at most, however many there are. `query` is the words of `task` that count.
    pub fn prime(&self, task: &str, query: &Query) -> Vec<Primed> {
        let (wording, edition, mut primed) = (Wording::of(task), self.as_last_seen(), Vec::<Primed>::new());
        let tools =
            self.registry().definitions().iter().map(|tool| &*tool.name).filter(|it| !KERNEL.contains(it));
        let mut called_for: Vec<_> =
            tools.filter_map(|tool| Some((tool, wording.reason_for_tool(tool)?))).collect();
        called_for.sort_by_key(|(tool, _)| !task.contains(tool));
        for (tool, reason) in called_for.into_iter().take(PRIMED_TOOLS) {
            for name in with_companions(tool) {
                let reason = if name == tool { reason.clone() } else { format!("it goes with {tool}") };
                let is_new = primed.iter().all(|it| it.name != name);
                primed.extend(is_new.then(|| Primed { name: name.to_owned(), description: None, reason }));
            }
        }
        if !query.is_empty() {
            let skills = self.best(&edition, query, CONSIDERED).filter_map(|entry| {
                let Entry::Skill(skill) = entry else { return None };
                let description = Some(one_line(&skill.description, DESCRIPTION_BYTES));
                Some(Primed {
                    name: self.handle(skill),
                    description,
                    reason: wording.reason_for_skill(query, skill)?,
                })
            });
            primed.extend(skills.take(PRIMED_SKILLS));
        }
        primed
    }

    /// The name that activates a skill, which a tool may have too.
    fn handle(&self, skill: &Skill) -> String {
        if self.registry().find(&skill.name).is_some() {
            format!("skill:{}", skill.name)
        } else {
            skill.name.clone()
        }
    }

    pub fn report(&self, query: Option<&str>, history: &History) -> CapabilitiesReport {
        let (edition, usage) = (self.latest(), usage(history));
        let mut report =
            CapabilitiesReport { warnings: edition.library.warnings.clone(), ..Default::default() };
        let entries: Vec<_> = match query.filter(|query| !query.trim().is_empty()) {
            Some(query) => self.best(&edition, &Query::new(query), u32::MAX).collect(),
            None => self.entries(&edition).collect(),
        };
        for entry in entries {
            match entry {
                Entry::Skill(skill) => report.skills.push(skill.entry(usage(SKILL, &skill.name))),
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

impl Catalog for Capabilities {
    fn describe(&self, query: &str) -> Vec<String> {
        let line = |entry| match entry {
            Entry::Tool(tool) => {
                let effect = if tool.is_read_only() { "reads" } else { "writes" };
                let kernel = if KERNEL.contains(&&*tool.name) { ", always active" } else { "" };
                format!("{} (tool, {effect}, {} risk{kernel}): {}", tool.name, tool.risk(), tool.description)
            }
            Entry::Skill(skill) => {
                format!("{} (skill): {}", self.handle(skill), one_line(&skill.description, DESCRIPTION_BYTES))
            }
        };
        self.best(&self.as_last_seen(), &Query::new(query), DESCRIBED).map(line).collect()
    }

    fn activate(&self, name: &str) -> Result<Vec<Activation>, ToolError> {
        self.registry().refuse_if_uninstalled(name)?;
        if self.registry().find(name).is_some() {
            return Ok(with_companions(name).map(|name| Activation::Tool(name.to_owned())).collect());
        }
        let (edition, wanted) = (self.latest(), name.strip_prefix("skill:").unwrap_or(name));
        let (skill, file) =
            wanted.split_once('/').map_or((wanted, None), |(skill, file)| (skill, Some(file)));
        let skill = edition.library.find(skill).map_err(|error| {
            match likely(name, self.registry().definitions().iter().map(|tool| &*tool.name)) {
                Some(tool) => {
                    ToolError::Failed(format!("there is no tool or skill `{name}`; did you mean {tool}?"))
                }
                None => error,
            }
        })?;
        Ok(vec![match file {
            Some(file) => Activation::Reference(skill.reference(&self.workspace, file)?),
            None => skill.activate(&self.workspace, &*skill.read(&self.workspace)?),
        }])
    }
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
        let registry = Registry::native().and(skills::tools());
        for name in crate::priming::all_names() {
            assert!(registry.find(name).is_some(), "{name}");
        }
    }
}
