//! Executable plans: graphs of tasks, whose ready nodes run side by side.

mod execution;
mod graph;

use purlin_config::read_jsonc;
use purlin_protocol::delegation::{Helper, HelperStatus};
use purlin_store::{History, PlanRow};
use purlin_tools::wording::ago;
use purlin_tools::{Access, Context, Definition, Effect, Family, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Errand;
use graph::{Graph, Node, PlanFile};

const DEFAULT_PARALLEL: u8 = 4;
const MAX_PARALLEL: u8 = 16;
const LISTED: usize = 20;

pub(crate) struct Request {
    graph: Graph,
    /// `None` for a new plan.
    stored: Option<PlanRow>,
    parallel: usize,
}

pub(super) fn tools() -> Vec<Definition> {
    vec![Definition::of::<Run>(), Definition::of::<Resume>(), Definition::of::<List>()]
}

fn request(
    tool: &str,
    graph: Result<Graph, String>,
    stored: Option<PlanRow>,
    parallel: Option<u8>,
) -> Result<Effect, ToolError> {
    let parallel = Some(parallel.unwrap_or(DEFAULT_PARALLEL)).filter(|it| (1..=MAX_PARALLEL).contains(it));
    let parallel = parallel
        .ok_or_else(|| ToolError::invalid(tool, format!("`parallel` is 1 to {MAX_PARALLEL}")))?
        .into();
    let graph = graph.map_err(|fault| ToolError::invalid(tool, fault))?;
    Ok(Errand::Plan(Request { graph, stored, parallel }).into())
}

fn nodes_of(plan: &PlanRow) -> Result<Vec<Node>, ToolError> {
    serde_json::from_str(&plan.nodes).map_err(ToolError::failed)
}

/// The nodes that need not run again.
fn done_in(plan: u32, history: &History) -> Result<Vec<Helper>, ToolError> {
    let helpers = endings_of(plan, history)?.into_iter().map(|it| it.helper);
    Ok(helpers.filter(|it| it.status == HelperStatus::Done).collect())
}

/// What is stored of a node.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ending {
    #[serde(flatten)]
    helper: Helper,
    /// Whether its changes were in the project when its worktree was discarded.
    #[serde(default)]
    was_integrated: bool,
}

fn endings_of(plan: u32, history: &History) -> Result<Vec<Ending>, ToolError> {
    let endings = history.node_endings(plan).map_err(ToolError::failed)?;
    Ok(endings.iter().filter_map(|it| serde_json::from_str(it).ok()).collect())
}

/// Keeps a resumed plan from making the changes of this worktree a second time.
pub(super) fn note_integration(worktree: &str, history: &History) -> Result<(), ToolError> {
    let parts = worktree.strip_prefix("plan-").and_then(|it| it.split_once('/'));
    let Some((Ok(plan), node)) = parts.map(|(plan, node)| (plan.parse(), node)) else { return Ok(()) };
    for ending in endings_of(plan, history)?.into_iter().filter(|it| it.helper.id == worktree) {
        let ending = serde_json::json!(Ending { was_integrated: true, ..ending });
        history.end_node(plan, node, &ending.to_string()).map_err(ToolError::failed)?;
    }
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {
    /// The tasks.
    nodes: Option<Vec<Node>>,
    /// A JSON file with `nodes`, in their place.
    path: Option<String>,
    /// How many nodes may run at once. The default is 4.
    parallel: Option<u8>,
}

impl Tool for Run {
    const NAME: &'static str = "plan_run";
    const DESCRIPTION: &'static str = "Run a graph of tasks on helpers, those that are ready at the same \
        time. Each node that edits leaves a branch.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Change;
    const CUES: &'static [&'static str] = &["in parallel", "worktrees"];

    fn subject(&self) -> String {
        self.path
            .clone()
            .unwrap_or_else(|| self.nodes.iter().flatten().map(|it| &*it.id).collect::<Vec<_>>().join(", "))
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let graph = match (self.nodes, self.path) {
            (Some(nodes), None) => Graph::new(nodes),
            (None, Some(path)) => {
                let root = context.workspace().root();
                // The user may name any place, as they may in a shell.
                let file = root.join(&if context.has_model() {
                    context.confine(&path)?
                } else {
                    root.unconfined().confine(&path)?
                });
                if file.symlink_metadata().is_err() {
                    return Err(ToolError::invalid(Self::NAME, format!("{path} does not exist")));
                }
                let PlanFile { nodes } =
                    read_jsonc(&file).map_err(|fault| ToolError::invalid(Self::NAME, fault))?;
                Graph::new(nodes).map_err(|fault| format!("{path}: {fault}"))
            }
            _ => return Err(ToolError::invalid(Self::NAME, "give `nodes` or `path`")),
        };
        request(Self::NAME, graph, None, self.parallel)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Resume {
    /// The plan's number. The default is the latest.
    id: Option<u32>,
    /// How many nodes may run at once. The default is 4.
    parallel: Option<u8>,
}

impl Tool for Resume {
    const NAME: &'static str = "plan_resume";
    const DESCRIPTION: &'static str =
        "Go on with a plan that was interrupted or has failed nodes. Those that are done do not run again.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.id.map(|id| id.to_string()).unwrap_or_default()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let plans = context.history().plans().map_err(ToolError::failed)?;
        let plan = plans.into_iter().find(|plan| self.id.is_none_or(|id| id == plan.id));
        let plan = plan.ok_or_else(|| {
            ToolError::invalid(Self::NAME, "there is no such plan; `purlin plan list` shows them")
        })?;
        request(Self::NAME, Graph::new(nodes_of(&plan)?), Some(plan), self.parallel)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {}

impl Tool for List {
    const NAME: &'static str = "plan_list";
    const DESCRIPTION: &'static str = "List the plans that have been run, and how far each has got.";
    const FAMILY: Family = Family::Delegation;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let mut lines = Vec::new();
        for plan in context.history().plans().map_err(ToolError::failed)?.iter().take(LISTED) {
            let (ids, done): (Vec<_>, _) = (
                nodes_of(plan)?.into_iter().map(|it| it.id).collect(),
                done_in(plan.id, context.history())?.len(),
            );
            lines.push(format!(
                "{:>3}  {done} of {} done, {}: {}",
                plan.id,
                ids.len(),
                ago(plan.created),
                ids.join(", ")
            ));
        }
        Ok(Effect::Answer(if lines.is_empty() {
            "No plan has been run in this project.".to_owned()
        } else {
            lines.join("\n")
        }))
    }
}
