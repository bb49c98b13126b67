//! Planning a rename and applying the plan. The edits stay in the harness: a model only ever names them.

use std::sync::Arc;

use purlin_protocol::graph::RenameReport;
use purlin_protocol::run::GraphResult;
use purlin_workspace::{Plan, Subject};
use schemars::JsonSchema;
use serde::Deserialize;

use super::summary;
use crate::tool::{Change, Context, Effect};
use crate::{Family, Tool, ToolError};

/// A plan made in this conversation, with what it takes to make it again.
#[derive(Clone)]
pub(crate) struct PendingPlan {
    symbol: String,
    pub plan: Arc<Plan>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenamePlan {
    /// A name, Type.member or path:line:column.
    pub symbol: String,
    /// The new name, without its owner.
    pub new_name: String,
    /// Also edit the sites that may mean another symbol. Only if the user asks for it.
    pub include_ambiguous: Option<bool>,
}

impl RenamePlan {
    fn plan(self, context: &mut Context) -> Result<Arc<Plan>, ToolError> {
        let (subject, include_ambiguous) =
            (Subject::Symbol(self.symbol.clone()), self.include_ambiguous == Some(true));
        let plan = context.workspace.questions().rename(&subject, &self.new_name, include_ambiguous)?;
        context.relayed.push(GraphResult::Rename(plan.report.clone()));
        context.memory.keep_plan(PendingPlan { symbol: self.symbol, plan: plan.clone() });
        Ok(plan)
    }
}

impl Tool for RenamePlan {
    const NAME: &'static str = "rename_plan";
    const DESCRIPTION: &'static str = "Plan the rename of a symbol with all its uses and implementations. \
        It changes nothing. The user is shown the plan; you get its counts and id.";
    const FAMILY: Family = Family::Graph;

    fn subject(&self) -> String {
        format!("{} to {}", self.symbol, self.new_name)
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        Ok(Effect::Answer(summary::plan(&self.plan(context)?.report)))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApplyRenamePlan {
    /// Which plan. The latest, if left out.
    plan_id: Option<String>,
    /// Also edit the sites that may mean another symbol. Only if the user asks for it.
    include_ambiguous: Option<bool>,
}

impl ApplyRenamePlan {
    pub fn refuse_conflicts(plan: &RenameReport) -> Result<(), ToolError> {
        if plan.conflicts.is_empty() {
            return Ok(());
        }
        let (old, new) = (&plan.references.symbol.name, &plan.new_name);
        Err(ToolError::Failed(format!("{old} cannot be renamed to {new}:{}", summary::conflicts(plan))))
    }
}

impl Tool for ApplyRenamePlan {
    const NAME: &'static str = "apply_rename_plan";
    const DESCRIPTION: &'static str = "Make every edit of a plan from rename_plan.";
    const FAMILY: Family = Family::Graph;

    fn subject(&self) -> String {
        self.plan_id.clone().unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let id = self.plan_id.as_deref().filter(|id| !id.is_empty());
        let PendingPlan { symbol, mut plan } = context.memory.plan(id).cloned().ok_or_else(|| {
            ToolError::Failed(
                "there is no such plan waiting to be applied; call rename_plan first".to_owned(),
            )
        })?;
        plan.edits.changes(&context.snapshot)?;

        // The plan's own files are as they were, but any other may since have gained a use of the old name.
        let project_changed = !context.snapshot.changes_since(&plan.snapshot).is_empty();
        let include_ambiguous = self.include_ambiguous.unwrap_or(plan.report.include_ambiguous);
        if project_changed || include_ambiguous != plan.report.include_ambiguous {
            let new_name = plan.report.new_name.clone();
            plan =
                RenamePlan { symbol, new_name, include_ambiguous: Some(include_ambiguous) }.plan(context)?;
        }
        Self::refuse_conflicts(&plan.report)?;
        if plan.edits.is_empty() {
            return Ok(Effect::Answer("The plan has no edits, so nothing changed.".to_owned()));
        }
        Ok(Effect::Edit(Change {
            title: format!("Rename {}", summary::extent(&plan.report)),
            edits: plan.edits.clone(),
            answer: summary::applied(&plan.report),
            rename: Some(plan),
        }))
    }
}
