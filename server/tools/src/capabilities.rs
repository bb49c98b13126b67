//! The two tools by which a model reaches all the others, and the skills.

use std::any::Any;

use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Access, Context, Effect, Family, Need, Reply, Tool, ToolError};

const MAX_NAMES: usize = 16;

/// Everything that can be activated. Its methods may block.
pub trait Catalog: Any + Send + Sync {
    /// A line for each of the best few matches.
    fn describe(&self, query: &str) -> Vec<String>;

    /// A tool may bring others that it is of no use without.
    fn activate(&self, name: &str, context: &Context) -> Result<Loading, ToolError>;
}

/// An activation, which may have to start a server or a plugin first.
pub struct Loading {
    pub needs: Vec<Need>,
    pub work: BoxFuture<'static, Result<Vec<Activation>, ToolError>>,
}

impl From<Vec<Activation>> for Loading {
    fn from(found: Vec<Activation>) -> Self {
        Self { needs: Vec::new(), work: Box::pin(async { Ok(found) }) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activation {
    Tool(String),
    Skill {
        name: String,
        version: String,
        text: String,
    },
    /// A file of a skill's, or what a server or a plugin has to offer.
    Reference(String),
}

impl Activation {
    /// What there is for the model to read.
    pub fn into_text(self) -> Option<String> {
        match self {
            Self::Tool(_) => None,
            Self::Skill { text, .. } | Self::Reference(text) => Some(text),
        }
    }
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
    /// As capability_search gives them.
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
        let mut loadings: Vec<_> =
            self.names.iter().map(|it| context.resources.catalog.activate(it.trim(), context)).collect();
        let mut needs = Vec::new();
        for need in loadings.iter_mut().flatten().flat_map(|loading| loading.needs.drain(..)) {
            needs.extend((!needs.iter().any(|known| need.repeats(known))).then_some(need));
        }
        Ok(Effect::act(needs, load(loadings)))
    }
}

async fn load(loadings: Vec<Result<Loading, ToolError>>) -> Result<Reply, ToolError> {
    let (mut activated, mut lines) = (Vec::new(), Vec::new());
    for loading in loadings {
        match async { loading?.work.await }.await {
            Ok(found) => {
                found.into_iter().for_each(|it| activated.extend((!activated.contains(&it)).then_some(it)))
            }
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
    Ok(Reply { activated, ..Reply::from(lines.join("\n")) })
}
