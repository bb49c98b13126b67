//! How a conversation's next task would start. A client asks often, so nothing here is slow or leaves the user's
//! own machines.

use purlin_protocol::conversations::{StatusParams, StatusReport};
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::run::Usage;
use purlin_tools::counted;
use purlin_workspace::Git;

use crate::Agent;

impl Agent {
    pub async fn status(&self, params: StatusParams) -> Result<StatusReport, Failure> {
        let session = params.session_id.as_deref().map(|id| self.session(Some(id))).transpose()?;
        let modes = session.as_ref().map(|session| session.modes.lock().clone()).unwrap_or_default();
        let used = match &session {
            Some(session) => self.spending(session.id())?.0,
            None => Usage { cost_usd: Some(0.0), ..Usage::default() },
        };
        let models = self.providers(self.quiet_settings()?.models).map_err(usage)?;
        let model = self.expected_model(modes.model.or(params.model), &models).await.map_err(usage)?;
        let branch =
            self.blocking(|it| Ok(Git::discover(it.root()).ok().and_then(|git| git.branch()))).await?;
        let report = StatusReport {
            model: model.map(|spec| self.redactor.redact(&spec)),
            plan: modes.is_plan,
            shows_secrets: modes.shows_secrets,
            usage: used,
            branch,
            text: String::new(),
        };
        Ok(StatusReport { text: describe(&report), ..report })
    }
}

fn describe(StatusReport { model, plan, shows_secrets, usage, branch, .. }: &StatusReport) -> String {
    let used = format!(
        "Used: {} tokens in and {} out, in {}; {}",
        usage.input_tokens,
        usage.output_tokens,
        counted(usage.model_calls as usize, "model call"),
        usage.cost_usd.map_or("cost unknown".to_owned(), |dollars| format!("${dollars:.4}"))
    );
    let lines = [
        Some(format!("Model: {}", model.as_deref().unwrap_or("none yet; `purlin models` lists them"))),
        branch.as_ref().map(|branch| format!("Branch: {branch}")),
        plan.then(|| "Plan mode is on".to_owned()),
        shows_secrets.then(|| "Redaction is off".to_owned()),
        (usage.model_calls > 0).then_some(used),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
