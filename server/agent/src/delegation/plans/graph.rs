//! A plan as it is written, and the checks that it must pass before any of it runs.

use std::collections::{BTreeSet, HashMap};

use purlin_config::did_you_mean;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::delegation::helpers::Mode;
use crate::task::check_length;

const MAX_NODES: usize = 200;
const MAX_ID_BYTES: usize = 64;

/// Plans are stored in this form.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object with `id` and `task`")]
pub(crate) struct Node {
    /// A short name.
    pub id: String,
    /// All that its helper needs to know, besides the summaries of its dependencies.
    pub task: String,
    /// The ids of the nodes that must be done first.
    #[serde(default)]
    pub depends_on: Vec<String>,
    /// `edit` works in a git worktree. The default, `inspect`, changes nothing.
    #[serde(default)]
    pub mode: Mode,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a list under `nodes`")]
pub(super) struct PlanFile {
    pub nodes: Vec<Node>,
}

/// Nodes are known by their places in the plan.
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    pub dependencies: Vec<BTreeSet<usize>>,
    /// All that each depends on, however indirectly.
    pub ancestors: Vec<BTreeSet<usize>>,
}

impl Graph {
    pub fn new(nodes: Vec<Node>) -> Result<Self, String> {
        if !(1..=MAX_NODES).contains(&nodes.len()) {
            return Err(format!("a plan has 1 to {MAX_NODES} nodes, and this has {}", nodes.len()));
        }
        let mut places = HashMap::new();
        for (place, Node { id, task, .. }) in nodes.iter().enumerate() {
            if id.trim().is_empty()
                || id.len() > MAX_ID_BYTES
                || id.contains(|it: char| it.is_control() || it == '/')
            {
                return Err(format!(
                    "the id {id:?} must be 1 to {MAX_ID_BYTES} bytes on one line, with no `/`"
                ));
            } else if places.insert(id.as_str(), place).is_some() {
                return Err(format!("the id `{id}` is a duplicate: two nodes have it"));
            } else if task.trim().is_empty() {
                return Err(format!("the node `{id}` has no task"));
            }
            check_length(task.len()).map_err(|fault| format!("in the node `{id}`, {fault}"))?;
        }
        let find = |node: &Node, wanted: &String| {
            places.get(wanted.as_str()).copied().ok_or_else(|| {
                let guess = did_you_mean(wanted, nodes.iter().map(|it| it.id.as_str()))
                    .map_or(String::new(), |it| format!("; {it}"));
                format!("the node `{}` has the unknown dependency `{wanted}`{guess}", node.id)
            })
        };
        let dependencies = nodes.iter().map(|node| node.depends_on.iter().map(|id| find(node, id)).collect());
        let dependencies: Vec<_> = dependencies.collect::<Result<_, _>>()?;
        let mut ancestors = vec![None; nodes.len()];
        for place in 0..nodes.len() {
            trace(place, &dependencies, &mut ancestors, &mut Vec::new()).map_err(|cycle| {
                format!(
                    "the plan has a cycle: {}",
                    cycle.iter().map(|it| &*nodes[*it].id).collect::<Vec<_>>().join(" needs ")
                )
            })?;
        }
        Ok(Self { nodes, dependencies, ancestors: ancestors.into_iter().flatten().collect() })
    }

    pub fn are_parallel(&self, one: usize, other: usize) -> bool {
        !self.ancestors[one].contains(&other) && !self.ancestors[other].contains(&one)
    }
}

/// Fills in the ancestors of `place`, which `path` has led to. The error is a cycle.
fn trace(
    place: usize,
    dependencies: &[BTreeSet<usize>],
    known: &mut [Option<BTreeSet<usize>>],
    path: &mut Vec<usize>,
) -> Result<(), Vec<usize>> {
    if let Some(start) = path.iter().position(|it| *it == place) {
        return Err([&path[start..], &[place]].concat());
    }
    if known[place].is_none() {
        path.push(place);
        let mut ancestors = dependencies[place].clone();
        for dependency in &dependencies[place] {
            trace(*dependency, dependencies, known, path)?;
            ancestors.extend(known[*dependency].iter().flatten());
        }
        known[place] = path.pop().map(|_| ancestors);
    }
    Ok(())
}
