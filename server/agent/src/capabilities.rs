//! The catalog as the user sees it, and the tools that they call themselves.

use purlin_config::no_such;
use purlin_extensions::Bridge;
use purlin_models::Image;
use purlin_protocol::capabilities::{CapabilitiesReport, Picture, SkillReport, ToolParams, ToolReport};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::run::{Event, RunParams};
use purlin_tools::{Activation, Bash, Call, Family, Gate, Host, Mode, Supervision, ToolError};

use crate::delegation::{Delegation, Lineage};
use crate::{Agent, CancellationToken};

/// Who calls a tool from outside a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester {
    User,
    /// Another agent, which is held to all that our own model is.
    Agent,
}

impl Agent {
    /// It may block.
    pub fn capabilities(&self, query: Option<&str>) -> Result<CapabilitiesReport, Failure> {
        self.workspace.configure().map_err(usage)?;
        let mut report = self.capabilities.report(query, &self.history().0);
        for entry in report.servers.iter_mut().chain(&mut report.plugins) {
            for text in entry.fault.iter_mut().chain([&mut entry.runs]) {
                *text = self.redactor.redact(text);
            }
        }
        let is_sought = |name: &str| {
            query.is_none_or(|it| {
                it.trim().is_empty() || it.split_whitespace().any(|word| word.eq_ignore_ascii_case(name))
            })
        };
        let bridges = Bridge::all(&self.quiet_settings()?).into_iter().filter(|it| is_sought(&it.name));
        Ok(CapabilitiesReport { bridges: bridges.map(|it| it.entry(&self.environment)).collect(), ..report })
    }

    /// It may block.
    pub fn skill(&self, name: &str) -> Result<SkillReport, Failure> {
        let needed = self.quiet_settings()?.min_trials;
        self.capabilities.skill(name, &self.history().0, needed).map_err(refused)
    }

    pub(crate) async fn open_skills(&self, names: Vec<String>) -> Result<Vec<Activation>, Failure> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let (capabilities, history) = (self.capabilities.clone(), self.history().0.clone());
        self.blocking(move |_| {
            names.iter().map(|name| capabilities.open_skill(name, &history).map_err(usage)).collect()
        })
        .await
    }

    /// Any tool, active or not. It passes the gate and can be undone, but is part of no conversation.
    pub async fn call_tool(
        &self,
        params: ToolParams,
        requester: Requester,
        host: &dyn Host,
        cancel: &CancellationToken,
    ) -> Result<ToolReport, Failure> {
        let ToolParams { name, arguments, yes, overdrive, plan } = params;
        let arguments = if arguments.is_null() { serde_json::json!({}) } else { arguments };
        if !arguments.is_object() {
            return Err(usage("a tool's arguments are a JSON object"));
        }
        let family = self.capabilities.native().find(&name).map(|it| it.family);
        let needs_plugins =
            family.is_none_or(|it| matches!(it, Family::Capabilities | Family::Foreign | Family::Delegation));
        if needs_plugins && !(family.is_some() && name.starts_with("plugin_")) {
            self.start_plugins().await?.into_iter().for_each(|notice| host.emit(Event::notice(notice)));
        }
        let call = self.validate(&name, &arguments.to_string())?;
        Bash::check_settings(&self.environment).map_err(usage)?;
        self.stored()?;
        let (supervision, has_model) = (Supervision::of(yes, overdrive), requester == Requester::Agent);
        let (lineage, own) = (Lineage::default(), RunParams { yes, overdrive, plan, ..RunParams::default() });
        let delegation = Delegation::new(self, (host, cancel), own, &lineage, ("", None));
        let title = self.title(format!("{name} {}", call.subject()).trim_end());
        let setup = delegation.setup(
            title,
            self.settings(host)?,
            Mode { supervision, is_plan: plan, redacts: true, has_model },
        );
        let remembers = matches!(family, Some(Family::Files | Family::Graph));
        // The calls that note reads and plans take turns. A long command must hold up no other.
        let memory = self.users_calls.lock().await;
        let gate = Gate::new(setup, memory.clone());
        let memory = remembers.then_some(memory);
        let (outcome, changed_files) = (gate.pass(&name, call).await, gate.changed_files());
        gate.close().await;
        if let Some(mut memory) = memory {
            *memory = gate.with_memory(std::mem::take);
        }
        let output = outcome.map_err(|error| match error {
            ToolError::InvalidArguments { problem, .. } => usage(problem),
            error => refused(error),
        })?;
        let failure = output.fault();
        let pictures = output.pictures.iter().filter_map(|it| Image::new(&it.bytes));
        let pictures =
            pictures.map(|it| Picture { media_type: it.media_type, base64: it.base64.to_string() }).collect();
        Ok(ToolReport { result: output.text, results: gate.results(), changed_files, failure, pictures })
    }

    pub(crate) fn validate(&self, name: &str, arguments: &str) -> Result<Call, Failure> {
        match self.capabilities.validate(name, arguments) {
            Ok(call) => Ok(call),
            Err(ToolError::UnknownTool { .. }) => {
                let registry = self.capabilities.registry();
                let known = registry.definitions().iter().map(|tool| &*tool.name);
                let unknown = no_such("tool", name, known, "`purlin tools` lists them");
                Err(usage(match self.capabilities.idle_plugins().first() {
                    Some(idle) => format!(
                        "{unknown} (if it is a plugin's, start that, as with `purlin plugins activate {idle}`)"
                    ),
                    None => unknown,
                }))
            }
            Err(error) => Err(usage(error)),
        }
    }

    pub(crate) fn describe_skills(&self) -> Result<String, Failure> {
        let CapabilitiesReport { skills, warnings, .. } = self.capabilities(None)?;
        let lines = skills.iter().map(|skill| format!("{}: {}", skill.name, skill.description));
        Ok(lines.chain(warnings).collect::<Vec<_>>().join("\n"))
    }
}
