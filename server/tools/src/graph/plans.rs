//! Making a plan and applying it. The edits stay in the harness: a model only ever names them.

use std::sync::Arc;

use purlin_protocol::plan::PlanReport;
use purlin_text::EditError;
use purlin_workspace::{Goal, ParameterChange, Plan, Subject, Workspace};
use schemars::JsonSchema;
use serde::Deserialize;

use super::summary;
use crate::effect::{Change, ChangeKind};
use crate::{Access, Context, Effect, Family, Sight, Tool, ToolError};

/// A plan made in this conversation, with what it takes to make it again.
#[derive(Clone)]
pub(crate) struct PendingPlan {
    symbol: String,
    goal: Goal,
    pub plan: Arc<Plan>,
}

impl PendingPlan {
    /// Its id, if it is a rename: no other plan has sites to pick.
    pub fn id_for_picking(&self) -> Option<String> {
        matches!(self.goal, Goal::Rename { .. }).then(|| self.plan.report.plan_id.clone())
    }

    /// The same rename with these doubtful sites too, checked as any plan is. It blocks.
    pub fn with_picked(mut self, sites: Vec<String>, workspace: &Workspace) -> Result<Change, ToolError> {
        if let Goal::Rename { pick, .. } = &mut self.goal {
            *pick = sites;
        }
        let questions = workspace.questions();
        self.plan.edits.changes(questions.snapshot())?;
        let mut wider = questions.plan(&Subject::Symbol(self.symbol.clone()), &self.goal)?;
        // The user is not asked again, so only text that they were shown a plan for may be edited.
        let (changed, planned) =
            (questions.snapshot().changes_since(&self.plan.snapshot), wider.edits.paths());
        if let Some(path) = changed.into_iter().find(|path| planned.contains(path)) {
            return Err(EditError::Drift(path).into());
        }
        ApplyRenamePlan::refuse_conflicts(&wider.report)?;
        Arc::make_mut(&mut wider).report.plan_id.clone_from(&self.plan.report.plan_id);
        Ok(Self { plan: wider, ..self }.into_change())
    }

    fn into_change(self) -> Change {
        let Plan { report, edits, .. } = &*self.plan;
        Change {
            kind: ChangeKind::Edit,
            title: format!("{} {}", report.verbs().0, summary::extent(report)),
            edits: edits.clone(),
            answer: summary::applied(report),
            plan: Some(self),
            vacated: None,
        }
    }
}

fn make_plan(symbol: String, goal: Goal, context: &mut Context) -> Result<Arc<Plan>, ToolError> {
    let plan = context.workspace.questions().plan(&Subject::Symbol(symbol.clone()), &goal)?;
    context.traces.relayed.push(plan.report.clone().into());
    context.traces.plans.push(PendingPlan { symbol, goal, plan: plan.clone() });
    Ok(plan)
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

impl Tool for RenamePlan {
    const NAME: &'static str = "rename_plan";
    const DESCRIPTION: &'static str = "Plan the rename of a symbol with all its uses and implementations. \
        It changes nothing. The user is shown the plan; you get its counts and id.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        format!("{} to {}", self.symbol, self.new_name)
    }

    fn sight(&self) -> Sight {
        Sight::Plan
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let include_ambiguous = self.include_ambiguous == Some(true);
        let goal = Goal::Rename { new_name: self.new_name, include_ambiguous, pick: Vec::new() };
        Ok(Effect::Answer(summary::plan(&make_plan(self.symbol, goal, context)?.report)))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SignaturePlan {
    /// A function or a method: a name, Type.member or path:line:column.
    pub symbol: String,
    /// New parameters, each as DECLARATION=ARGUMENT with the argument that calls will pass: "retries int=3".
    #[serde(default)]
    pub add: Vec<String>,
    /// The names of parameters to remove.
    #[serde(default)]
    pub remove: Vec<String>,
    /// The names of parameters, old or new, in their new order.
    #[serde(default)]
    pub order: Vec<String>,
}

impl Tool for SignaturePlan {
    const NAME: &'static str = "signature_plan";
    const DESCRIPTION: &'static str = "Plan a change of a function's parameters, with all its calls and implementations. \
        It changes nothing. The user is shown the plan; you get its counts and id.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        self.symbol.clone()
    }

    fn sight(&self) -> Sight {
        Sight::Plan
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let Self { symbol, add, remove, order } = self;
        let plan = make_plan(symbol, Goal::Signature(ParameterChange { add, remove, order }), context)?;
        Ok(Effect::Answer(summary::plan(&plan.report) + &summary::unedited(&plan.report)))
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
    pub fn refuse_conflicts(plan: &PlanReport) -> Result<(), ToolError> {
        if plan.conflicts.is_empty() {
            return Ok(());
        }
        let verb = plan.verbs().0.to_lowercase();
        Err(ToolError::Failed(format!("cannot {verb} {}:{}", plan.change(), summary::conflicts(plan))))
    }
}

impl Tool for ApplyRenamePlan {
    const NAME: &'static str = "apply_rename_plan";
    const DESCRIPTION: &'static str = "Make every edit of a plan from rename_plan or signature_plan.";
    const FAMILY: Family = Family::Graph;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.plan_id.clone().unwrap_or_default()
    }

    fn sight(&self) -> Sight {
        Sight::Plan
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let id = self.plan_id.as_deref().filter(|id| !id.is_empty());
        let PendingPlan { symbol, goal, mut plan } = context.memory.plan(id).cloned().ok_or_else(|| {
            ToolError::Failed(
                "there is no such plan waiting to be applied; call rename_plan first".to_owned(),
            )
        })?;
        plan.edits.changes(context.snapshot())?;

        // The plan's own files are as they were, but any other may since have gained a use of the old name.
        let project_changed = !context.snapshot().changes_since(&plan.snapshot).is_empty();
        let mut wanted = goal.clone();
        if let (Goal::Rename { include_ambiguous, .. }, Some(asked)) = (&mut wanted, self.include_ambiguous) {
            *include_ambiguous = asked;
        }
        if project_changed || wanted != goal {
            plan = make_plan(symbol.clone(), wanted.clone(), context)?;
        }
        Self::refuse_conflicts(&plan.report)?;
        if plan.edits.is_empty() {
            return Ok(Effect::Answer("The plan has no edits, so nothing changed.".to_owned()));
        }
        Ok(Effect::Edit(PendingPlan { symbol, goal: wanted, plan }.into_change()))
    }
}
