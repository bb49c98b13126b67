//! A subagent: a task with an empty context, of which only the summary comes back.

use purlin_models::ModelSpec;
use purlin_protocol::delegation::{Helper, HelperRole, HelperStatus};
use purlin_protocol::run::RunParams;
use purlin_text::RelPath;
use purlin_tools::{Access, Context, Effect, Family, Need, Output, Passing, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::helpers::{Assignment, Footing, Mode, account};
use super::worktrees::UNMERGED;
use super::{Delegation, Errand};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Subagent {
    /// All that it needs to know.
    task: String,
    /// A cheaper model for it, as PROVIDER:MODEL.
    model: Option<String>,
    /// `inspect` keeps it from changing anything. The default is `edit`.
    mode: Option<Mode>,
    /// True to have it edit a copy, and leave its changes on a branch.
    #[serde(default)]
    worktree: bool,
}

impl Tool for Subagent {
    const NAME: &'static str = "subagent";
    const DESCRIPTION: &'static str = "Have a helper with an empty context do a task, and get only its \
        summary. Several calls in one reply run at the same time.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Change;
    const CUES: &'static [&'static str] = &["sub agent", "delegate"];

    fn subject(&self) -> String {
        self.task.clone()
    }

    fn prepare(self, _context: &mut Context) -> Result<Effect, ToolError> {
        if self.task.trim().is_empty() {
            return Err(ToolError::invalid(Self::NAME, "`task` is empty"));
        }
        Ok(Errand::Subagent(self).into())
    }
}

impl Subagent {
    pub(super) fn of(task: String) -> Self {
        Self { task, model: None, mode: None, worktree: false }
    }
}

impl Delegation<'_> {
    pub(super) async fn run_subagent(
        &self,
        subagent: Subagent,
        passing: &mut Passing<'_, '_>,
    ) -> Result<Output, ToolError> {
        let (Subagent { task, model, mode, worktree }, inherited) = (subagent, self.inheritance(passing));
        let model = model.filter(|it| !it.trim().is_empty());
        if let Some(model) = &model {
            self.allow_model(model, passing).await?;
        }
        self.lineage.enlist(1)?;
        let (session, plan) = (self.agent.sessions.start(), inherited.plan || mode == Some(Mode::Inspect));
        let helper = Helper {
            id: format!("subagent-{}", &session.id()[..6]),
            role: HelperRole::Subagent,
            title: self.agent.title(&task),
            ..Helper::default()
        };
        let base = async { self.agent.blocking(|it| it.branches()?.snapshot()).await };
        let footing =
            if worktree && !plan { Some(Footing { base: base.await?, needs: Vec::new() }) } else { None };
        // The direct route would give its answer to nobody: it is for the user, and has only counts in its reply.
        let params =
            RunParams { task, model: model.or(inherited.model.clone()), plan, no_direct: true, ..inherited };
        output_of(
            &self
                .assign(
                    Assignment { helper, session, params, kinship: passing.kinship(), background: None },
                    footing,
                )
                .await,
        )
    }

    /// A model's name says where the project's code is sent, so one on another server is asked about.
    pub(super) async fn allow_model(
        &self,
        model: &str,
        passing: &mut Passing<'_, '_>,
    ) -> Result<(), ToolError> {
        let server = |spec: &str| match spec.parse().ok()? {
            ModelSpec::Named { vendor, .. } => Some(vendor.to_string()),
            ModelSpec::Compatible { base_url, .. } => Some(base_url.to_string()),
        };
        model.parse::<ModelSpec>().map_err(ToolError::failed)?;
        let mut known = self.params.model.iter().chain(&passing.settings().subagent_model);
        if !passing.mode().has_model || known.any(|it| server(it) == server(model)) {
            return Ok(());
        }
        match model.parse() {
            Ok(ModelSpec::Compatible { .. }) => {
                Err(ToolError::Denied(format!("{model} is on a server that the user has not chosen")))
            }
            _ => passing.meet(Need::Foreign(format!("the model {model}"))).await,
        }
    }
}

pub(super) fn output_of(helper: &Helper) -> Result<Output, ToolError> {
    if helper.status == HelperStatus::Cancelled {
        return Err(ToolError::Cancelled);
    }
    let is_handed_on = helper.branch.is_some();
    Ok(Output {
        text: account(helper) + if is_handed_on { UNMERGED } else { "" },
        changed: helper.changed_files.iter().filter(|_| !is_handed_on).map(|it| RelPath::new(it)).collect(),
        failure: (helper.status != HelperStatus::Done).then(|| format!("{} failed", helper.id)),
        is_handed_on,
        ..Output::default()
    })
}
