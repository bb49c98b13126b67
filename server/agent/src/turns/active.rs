//! Which tools are active. Only those are offered, and only those can be called.

use purlin_extensions::SKILL;
use purlin_models::ToolDefinition;
use purlin_tools::{Activation, Definition, ToolError};

use super::Turns;

const WARNINGS_SHOWN: usize = 10;

impl Turns<'_, '_> {
    pub(super) fn definition(&self, name: &str) -> Option<Definition> {
        self.capabilities.registry().find(name).cloned()
    }

    pub(super) fn offered(&self) -> Vec<ToolDefinition> {
        let registry = self.capabilities.registry();
        let active = self.active.iter().filter_map(|name| registry.find(name));
        let offer = |tool: &Definition| ToolDefinition {
            name: tool.name.clone(),
            description: tool.description.clone(),
            parameters: tool.parameters.clone(),
        };
        active.filter(|tool| self.wall.admits(tool.family)).map(offer).collect()
    }

    pub(super) fn refuse_unless_active(&self, name: &str) -> Result<(), ToolError> {
        match self.definition(name) {
            Some(_) if self.active.iter().any(|it| it == name) => Ok(()),
            Some(_) => Err(ToolError::Failed(format!(
                "{name} is not active; call capability_activate with its name first"
            ))),
            None if self.active.iter().any(|it| it == name) => Err(ToolError::Failed(format!(
                "{name} is gone: the plugin or the server that had it has stopped"
            ))),
            None => {
                let names: Vec<_> = self.offered().into_iter().map(|tool| tool.name).collect();
                Err(ToolError::UnknownTool { name: name.to_owned(), available: names.join(", ") })
            }
        }
    }

    /// Returns the tools that are new. They go last, so that a request starts as the one before it did.
    pub(super) fn activate(&mut self, activations: impl IntoIterator<Item = Activation>) -> Vec<String> {
        let known = self.active.len();
        for activation in activations {
            match activation {
                Activation::Tool(name) if !self.active.contains(&name) => self.active.push(name),
                Activation::Skill { name, version, .. } => {
                    self.run.log.write(|history, run| history.add_use(run, SKILL, &name, Some(&version)))
                }
                Activation::Tool(_) | Activation::Reference(_) => {}
            }
        }
        self.active[known..].to_vec()
    }

    pub(super) async fn look_for_skills(&self) {
        let capabilities = self.capabilities.clone();
        let warnings = tokio::task::spawn_blocking(move || capabilities.refresh()).await.unwrap_or_default();
        warnings.iter().take(WARNINGS_SHOWN).for_each(|warning| self.run.notice(warning));
        if let Some(more @ 1..) = warnings.len().checked_sub(WARNINGS_SHOWN) {
            self.run.notice(format!("{more} more were left out; `purlin skills` says why"));
        }
    }
}
