//! Requests for a plan: a rename or a change of parameters, to look at or to apply.

use std::sync::Arc;

use purlin_protocol::failure::Failure;
use purlin_protocol::methods::PlanResponse;
use purlin_protocol::params::{RenameParams, SignatureParams, Subject};
use purlin_protocol::plan::PlanReport;
use purlin_workspace::{Goal, ParameterChange, Plan};
use tower_lsp::lsp_types::ProgressToken;

use super::methods::Audience;
use super::session::Session;
use super::workspace_edit;

pub(super) struct PlanRequest {
    subject: Subject,
    goal: Goal,
    wants_second_opinion: bool,
}

impl PlanRequest {
    pub(super) fn rename(params: RenameParams) -> Self {
        let RenameParams { subject, new_name, include_ambiguous, second_opinion } = params;
        Self {
            subject,
            goal: Goal::Rename { new_name, include_ambiguous },
            wants_second_opinion: second_opinion,
        }
    }

    pub(super) fn signature(SignatureParams { subject, add, remove, order }: SignatureParams) -> Self {
        Self {
            subject,
            goal: Goal::Signature(ParameterChange { add, remove, order }),
            wants_second_opinion: false,
        }
    }
}

impl Session {
    async fn plan(
        self: &Arc<Self>,
        request: PlanRequest,
        token: Option<ProgressToken>,
    ) -> Result<Arc<Plan>, Failure> {
        let PlanRequest { subject, goal, wants_second_opinion } = request;
        let planning =
            self.query_about(subject, "Planning", token, move |_, graph, subject| graph.plan(subject, &goal));
        let mut plan = planning.await?;
        if wants_second_opinion {
            let settings = self.blocking(|session| session.project.agent().quiet_settings()).await?;
            self.add_second_opinions(&settings.language_server, &mut Arc::make_mut(&mut plan).report).await;
        }
        Ok(plan)
    }

    pub(super) async fn preview(
        self: &Arc<Self>,
        request: PlanRequest,
        token: Option<ProgressToken>,
    ) -> Result<PlanResponse, Failure> {
        let plan = self.plan(request, token).await?;
        self.blocking(move |session| {
            let is_sound = plan.report.conflicts.is_empty();
            let edit = is_sound.then(|| workspace_edit::of_edits(&session.documents, &plan.edits));
            Ok(PlanResponse { edit: edit.transpose()?, report: plan.report.clone() })
        })
        .await
    }

    pub(super) async fn apply(
        self: &Arc<Self>,
        request: PlanRequest,
        token: Option<ProgressToken>,
        audience: Audience,
    ) -> Result<PlanReport, Failure> {
        let plan = self.plan(request, token).await?;
        if !plan.report.conflicts.is_empty() {
            return Ok(plan.report.clone());
        }
        let landing = self.land(plan.report.title(), plan.edits.clone(), audience.closed_files());
        let applied = self.project.agent().apply_for_user(&plan.report.title(), &plan.edits, landing).await;
        self.show_notices();
        applied?;
        Ok(plan.applied_report())
    }
}
