//! Requests for a plan: a rename or a change of parameters, to look at or to apply.

mod preview;

use std::sync::Arc;

use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::methods::PlanResponse;
use purlin_protocol::params::{RenameParams, SignatureParams, Subject};
use purlin_protocol::plan::PlanReport;
use purlin_text::EditSet;
use purlin_workspace::{Goal, ParameterChange, Plan};
use tower_lsp::lsp_types::ProgressToken;

use super::methods::Audience;
use super::session::Session;
use super::workspace_edit;

const VERBS: [&str; 3] = ["add ", "remove ", "order "];

pub(super) struct PlanRequest {
    subject: Subject,
    goal: Goal,
    wants_second_opinion: bool,
    wants_preview: bool,
    /// The plan that the user looked at.
    seen: Option<String>,
}

impl PlanRequest {
    pub(super) fn rename(params: RenameParams) -> Self {
        let RenameParams { subject, new_name, include_ambiguous, second_opinion, pick, plan_id, preview } =
            params;
        Self {
            subject,
            goal: Goal::Rename { new_name, include_ambiguous, pick },
            wants_second_opinion: second_opinion,
            wants_preview: preview,
            seen: plan_id,
        }
    }

    pub(super) fn signature(params: SignatureParams) -> Result<Self, Failure> {
        let SignatureParams { subject, mut add, mut remove, mut order, change, plan_id, preview } = params;
        for clause in change.iter().flat_map(|line| clauses(line)) {
            let names = |list: &str| list.split(',').map(|name| name.trim().to_owned()).collect::<Vec<_>>();
            match clause.split_once(' ') {
                Some(("add", parameter)) => add.push(parameter.trim().to_owned()),
                Some(("remove", list)) => remove.extend(names(list)),
                Some(("order", list)) => order.extend(names(list)),
                _ => {
                    return Err(usage(format!(
                        "`{clause}` is not `add DECLARATION=ARGUMENT`, `remove NAME` or `order A,B`"
                    )));
                }
            }
        }
        let goal = Goal::Signature(ParameterChange { add, remove, order });
        Ok(Self { subject, goal, wants_second_opinion: false, wants_preview: preview, seen: plan_id })
    }
}

/// A type may hold a semicolon, so one ends a clause only before a verb.
fn clauses(line: &str) -> Vec<&str> {
    let starts_a_clause = |rest: &str| VERBS.iter().any(|verb| rest.trim_start().starts_with(verb));
    let ends =
        line.match_indices([';', '\n']).map(|(end, _)| end).filter(|end| starts_a_clause(&line[end + 1..]));
    let mut start = 0;
    let clause = |end: usize| line[std::mem::replace(&mut start, end + 1)..end].trim().trim_end_matches(';');
    ends.chain([line.len()]).map(clause).collect()
}

impl Session {
    /// With the plan come the edits of all its sites, if a preview is wanted.
    async fn plan(
        self: &Arc<Self>,
        request: PlanRequest,
        token: Option<ProgressToken>,
    ) -> Result<(Arc<Plan>, Option<EditSet>), Failure> {
        let PlanRequest { subject, goal, wants_second_opinion, wants_preview, seen } = request;
        let planning = self.query_about(subject, "Planning", token, move |session, graph, subject| {
            if let Some(id) = seen {
                let seen = session.workspace().plan(&id);
                let seen = seen.ok_or_else(|| refused(format!("{id} is no longer kept; plan it again")))?;
                seen.edits.changes(graph.snapshot()).map_err(refused)?;
            }
            let plan = graph.plan(subject, &goal)?;
            let is_previewed = wants_preview && plan.report.conflicts.is_empty();
            let widest = is_previewed.then(|| graph.widest_edits(subject, &plan)).transpose()?;
            Ok((plan, widest))
        });
        let (mut plan, widest) = planning.await?;
        if wants_second_opinion {
            let settings = self.blocking(|session| session.project.agent().quiet_settings()).await?;
            self.add_second_opinions(&settings.language_server, &mut Arc::make_mut(&mut plan).report).await;
        }
        Ok((plan, widest))
    }

    pub(super) async fn preview(
        self: &Arc<Self>,
        request: PlanRequest,
        token: Option<ProgressToken>,
    ) -> Result<PlanResponse, Failure> {
        let (plan, widest) = self.plan(request, token).await?;
        self.blocking(move |session| {
            let is_sound = plan.report.conflicts.is_empty();
            let edit = is_sound.then(|| workspace_edit::of_edits(&session.documents, &plan.edits));
            let preview = widest.map(|widest| preview::annotated(&session.documents, &plan, &widest));
            Ok(PlanResponse {
                edit: edit.transpose()?,
                preview: preview.transpose()?,
                report: plan.report.clone(),
            })
        })
        .await
    }

    pub(super) async fn apply(
        self: &Arc<Self>,
        request: PlanRequest,
        token: Option<ProgressToken>,
        audience: Audience,
    ) -> Result<PlanReport, Failure> {
        let (plan, _) = self.plan(request, token).await?;
        if !plan.report.conflicts.is_empty() {
            return Ok(plan.report.clone());
        }
        let landing = self.land(plan.report.title(), plan.edits.clone(), audience.closed_files());
        let applied = self.project.agent().apply_for_user(&plan.report.title(), &plan.edits, landing).await;
        self.show_notices();
        applied?;
        self.applied.lock().extend(plan.edits.paths().into_iter().filter(|it| self.documents.has_buffer(it)));
        Ok(plan.applied_report())
    }
}
