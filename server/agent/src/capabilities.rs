//! The catalog as the user sees it, and the tools that they call themselves.

use purlin_config::likely;
use purlin_models::Image;
use purlin_protocol::capabilities::{CapabilitiesReport, Picture, SkillReport, ToolParams, ToolReport};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::run::Event;
use purlin_tools::{Activation, Bash, Call, Ending, Family, Gate, Host, Mode, Setup, Supervision, ToolError};

use crate::search::TASKS_PATIENCE;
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
        Ok(report)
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
        let (call, remembers) = self.validate(&name, &arguments.to_string(), host).await?;
        Bash::check_settings(&self.environment).map_err(usage)?;
        let settings = self.settings(host)?;
        let setup = Setup {
            workspace: self.workspace.clone(),
            environment: &self.environment,
            host,
            cancel,
            history: self.stored()?,
            conversation: "",
            title: self.title(format!("{name} {}", call.subject()).trim_end()),
            mode: Mode {
                supervision: Supervision::of(yes, overdrive),
                is_plan: plan,
                redacts: true,
                has_model: requester == Requester::Agent,
            },
            redactor: self.redactor.clone(),
            catalog: self.capabilities.clone(),
            search: self.aids(&settings, TASKS_PATIENCE),
            runtime: self.runtime.clone(),
            settings,
        };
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
        let failure = output.ending().filter(|ending| *ending != Ending::Exited(0));
        let failure = failure.map(|ending| format!("the command failed ({ending})")).or(output.failure);
        let pictures = output.pictures.iter().filter_map(|it| Image::new(&it.bytes));
        let pictures =
            pictures.map(|it| Picture { media_type: it.media_type, base64: it.base64.to_string() }).collect();
        Ok(ToolReport { result: output.text, results: gate.results(), changed_files, failure, pictures })
    }

    /// Also says whether the call notes reads and plans.
    async fn validate(&self, name: &str, arguments: &str, host: &dyn Host) -> Result<(Call, bool), Failure> {
        let family = self.capabilities.native().find(name).map(|it| it.family);
        if family.is_none_or(|it| matches!(it, Family::Capabilities | Family::Foreign)) {
            self.start_plugins().await?.into_iter().for_each(|notice| host.emit(Event::notice(notice)));
        }
        match self.capabilities.validate(name, arguments) {
            Ok(call) => Ok((call, matches!(family, Some(Family::Files | Family::Graph)))),
            Err(ToolError::UnknownTool { .. }) => {
                let registry = self.capabilities.registry();
                let guess = likely(name, registry.definitions().iter().map(|tool| &*tool.name));
                let advice =
                    guess.map_or("`purlin tools` lists them".to_owned(), |it| format!("did you mean {it}?"));
                Err(usage(format!("there is no tool `{name}`; {advice}")))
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
