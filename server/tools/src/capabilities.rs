//! The two tools by which a model reaches all the others, and the skills.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::tool::{Context, Effect};
use crate::{Access, Family, Tool, ToolError};

const MAX_NAMES: usize = 16;

/// Everything that can be activated. Its methods may block.
pub trait Catalog: Send + Sync {
    /// A line for each of the best few matches.
    fn describe(&self, query: &str) -> Vec<String>;

    /// A tool may bring others that it is of no use without.
    fn activate(&self, name: &str) -> Result<Vec<Activation>, ToolError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activation {
    Tool(String),
    Skill {
        name: String,
        version: String,
        text: String,
    },
    /// A file of a skill's.
    Reference(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CapabilitySearch {
    /// What you need to do.
    query: String,
}

impl Tool for CapabilitySearch {
    const NAME: &'static str = "capability_search";
    const DESCRIPTION: &'static str = "Find more tools, and skills: instructions for one kind of task.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.query.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Effect::Answer(match &context.resources.catalog.describe(&self.query)[..] {
            [] => "Nothing matches. Try other words.".to_owned(),
            lines => lines.join("\n"),
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CapabilityActivate {
    /// Of tools or skills.
    names: Vec<String>,
}

impl Tool for CapabilityActivate {
    const NAME: &'static str = "capability_activate";
    const DESCRIPTION: &'static str = "Make tools callable, or read skills.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.names.join(", ")
    }

    /// One wrong name does not hold up the others.
    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        if !(1..=MAX_NAMES).contains(&self.names.len()) {
            let problem = format!("give 1 to {MAX_NAMES} names");
            return Err(ToolError::invalid(Self::NAME, problem));
        }
        let (activated, mut lines) = (&mut context.traces.activated, Vec::new());
        for name in &self.names {
            match context.resources.catalog.activate(name.trim()) {
                Ok(found) => found
                    .into_iter()
                    .for_each(|it| activated.extend((!activated.contains(&it)).then_some(it))),
                Err(error) => lines.push(error.to_string()),
            }
        }
        if activated.is_empty() {
            return Err(ToolError::Failed(lines.join("\n")));
        }
        lines.extend(activated.iter().map(|activation| match activation {
            Activation::Tool(name) => format!("{name} is active."),
            Activation::Skill { text, .. } | Activation::Reference(text) => text.clone(),
        }));
        Ok(Effect::Answer(lines.join("\n")))
    }
}
