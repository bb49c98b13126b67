//! What a task's gate is made from, and what the user has settled before the task starts.

use std::sync::Arc;

use purlin_config::{Environment, Settings};
use purlin_store::History;
use purlin_workspace::{SearchAids, Workspace};
use tokio_util::sync::CancellationToken;

use super::{Delegate, Kinship};
use crate::{Catalog, Grant, Host, Redactor, Runtime};

/// How much the user has agreed to in advance. Deny rules hold under each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Supervision {
    #[default]
    Ask,
    Yes,
    /// Like `Yes`, and paths may lead outside the project.
    Overdrive,
}

impl Supervision {
    pub fn of(yes: bool, overdrive: bool) -> Self {
        match (yes, overdrive) {
            (_, true) => Self::Overdrive,
            (true, _) => Self::Yes,
            _ => Self::Ask,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode {
    pub supervision: Supervision,
    /// Nothing may be changed.
    pub is_plan: bool,
    /// False to let secrets through to the model. What is stored never has them.
    pub redacts: bool,
    /// Whether there is a model to read diagnostics, and so a reason to wait for a language server.
    pub has_model: bool,
}

/// All that one task's gate works with.
pub struct Setup<'a> {
    pub workspace: Arc<Workspace>,
    pub environment: &'a Environment,
    pub host: &'a dyn Host,
    pub cancel: &'a CancellationToken,
    pub history: &'a History,
    pub conversation: &'a str,
    /// Names the task's checkpoint.
    pub title: String,
    pub settings: Settings,
    pub mode: Mode,
    pub redactor: Redactor,
    pub catalog: Arc<dyn Catalog>,
    pub search: SearchAids,
    pub runtime: Arc<Runtime>,
    pub delegate: &'a dyn Delegate,
    pub kinship: Kinship,
    /// Of what the user has allowed for good, only these count.
    pub grants_within: Option<Vec<Grant>>,
}
