//! A rename to look over before it is made: in the editor's own preview, or as a document.

use std::collections::HashMap;
use std::sync::Arc;

use purlin_protocol::approval::Decision;
use purlin_protocol::failure::Failure;
use purlin_protocol::graph::Site;
use purlin_protocol::params::{RenameParams, Subject};
use purlin_protocol::plan::{Intent, PlanReport};
use purlin_text::{Edit, EditSet, FileChange};
use purlin_workspace::Plan;
use tower_lsp::lsp_types::{ChangeAnnotation, WorkspaceEdit};

use super::PlanRequest;
use crate::lsp::commands::RENAME;
use crate::lsp::desk::{Checklist, Purpose};
use crate::lsp::documents::Documents;
use crate::lsp::methods::{Answer, Audience, Call};
use crate::lsp::session::Session;
use crate::lsp::workspace_edit;
use crate::outline::{Outline, site_line};

/// `widest` has the plan's edits and those of its doubtful sites.
pub(super) fn annotated(
    documents: &Documents,
    plan: &Plan,
    widest: &EditSet,
) -> Result<WorkspaceEdit, Failure> {
    let mut doubtful: HashMap<(&str, u32), Vec<&Site>> = HashMap::new();
    for site in plan.report.doubtful_sites() {
        doubtful.entry((&site.path, site.line)).or_default().push(site);
    }
    let mut annotations = HashMap::new();
    let annotate = |change: &FileChange, edit: &Edit| {
        let planned = plan.edits.edits(&change.path);
        let is_planned = planned.binary_search_by_key(&edit.range.start, |it| it.range.start).is_ok();
        let site = change.before.as_ref().filter(|_| !is_planned).and_then(|before| {
            let place = before.position(edit.range.start);
            let on_its_line = doubtful.get(&(change.path.as_str(), place.line))?;
            on_its_line.iter().min_by_key(|site| site.column.abs_diff(place.column)).copied()
        });
        let label = match site.and_then(|site| site.explanation.as_ref()) {
            _ if is_planned => "Resolved".to_owned(),
            Some(cause) => format!("Not certain: {cause}"),
            None => "Not certain".to_owned(),
        };
        let annotation = ChangeAnnotation {
            label: label.clone(),
            needs_confirmation: Some(!is_planned),
            description: None,
        };
        annotations.insert(label.clone(), annotation);
        Some(label)
    };
    let edit =
        workspace_edit::with_annotations(documents, &workspace_edit::check(documents, widest)?, annotate)?;
    Ok(WorkspaceEdit { change_annotations: Some(annotations), ..edit })
}

impl Session {
    /// Renames at once if every site is certain. Otherwise the answer is a plan, for review.
    pub(in crate::lsp) async fn rename_or_preview(
        self: &Arc<Self>,
        params: RenameParams,
    ) -> Result<Answer, Failure> {
        let plan = self.preview(PlanRequest::rename(params.clone()), None).await?;
        if plan.report.doubtful_sites().next().is_some() {
            return Ok(Answer::Plan(plan.into()));
        }
        self.apply_seen(&plan.report, params.new_name, Vec::new()).await
    }

    async fn apply_seen(
        self: &Arc<Self>,
        seen: &PlanReport,
        new_name: String,
        mut pick: Vec<String>,
    ) -> Result<Answer, Failure> {
        let symbol = &seen.references.symbol;
        let subject =
            Subject::Symbol { symbol: format!("{}:{}:{}", symbol.path, symbol.line, symbol.column) };
        pick.extend(seen.references.sites.iter().filter(|site| site.picked).map(Site::place));
        let (plan_id, include_ambiguous) = (Some(seen.plan_id.clone()), seen.include_ambiguous);
        let params =
            RenameParams { pick, plan_id, include_ambiguous, ..RenameParams::new(subject, new_name) };
        self.answer(Call::Apply(PlanRequest::rename(params)), None, Audience::Person).await
    }

    /// Opens a rename that could be made as a review, and makes it if the user says so. False for other plans.
    pub(in crate::lsp) fn offer_review(self: &Arc<Self>, plan: &PlanReport) -> bool {
        let Intent::Rename { new_name } = plan.intent.clone() else { return false };
        let (session, plan, is_sound) = (self.clone(), plan.clone(), plan.conflicts.is_empty());
        let reviewing = async move {
            let Outline { level, summary, .. } = Outline::of_plan(&plan);
            let answer = session.desk.review(session.checklist(&plan), (level, &summary)).await;
            let Some(answer) = answer.filter(|it| it.decision != Decision::Deny) else { return };
            let ticked = plan.doubtful_sites().zip(answer.ticks).filter(|(_, is_ticked)| *is_ticked);
            let pick = ticked.map(|(site, _)| site.place()).collect();
            session.present_outcome(RENAME, &session.apply_seen(&plan, new_name, pick).await);
        };
        is_sound.then(|| tokio::spawn(self.closed.clone().run_until_cancelled_owned(reviewing))).is_some()
    }

    fn checklist(&self, plan: &PlanReport) -> Checklist {
        let mut list = Checklist::new(Purpose::Rename { folder: self.documents.root_uri() });
        list.add_heading(&format!("{}?\nAnswer from the code action menu.", plan.title()));
        let doubtful: Vec<_> = plan.doubtful_sites().collect();
        if !doubtful.is_empty() {
            list.add_text(
                "\n# These are not certain, and stay as they are unless you tick them from the menu.",
            );
        }
        for file in doubtful.chunk_by(|above, below| above.path == below.path) {
            list.begin_group("");
            for site in file {
                // On a line of its own, where a long line of code cannot push it off the screen.
                let cause = site.explanation.as_deref().unwrap_or_default();
                list.add_item(&format!("[?] {}: {}\n    {cause}", site.place(), site.text), false);
            }
        }
        for gap in &plan.references.coverage.gaps {
            list.add_text(&format!("{}:{}:1: not seen: {}", gap.path, gap.line.unwrap_or(1), gap.message));
        }
        list.add_text("\n# These will be renamed.");
        let settled = plan.references.sites.iter().filter(|site| !plan.leaves(site));
        settled.for_each(|site| list.add_text(&format!("[x] {}", site_line(site))));
        list.add_text(&format!("\n{}", plan.diff));
        list
    }
}
