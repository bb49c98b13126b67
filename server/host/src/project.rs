//! The composition root: the parts of Purlin for one project, each built when it is first needed.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use purlin_agent::Agent;
use purlin_config::{Environment, Home};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_text::Root;
use purlin_workspace::Workspace;

use crate::checkers::Checkers;

pub(crate) struct Project {
    pub(crate) workspace: Arc<Workspace>,
    pub(crate) checkers: Checkers,
    environment: Environment,
    agent: OnceLock<Agent>,
}

impl Project {
    /// Reads none of the project's files, unless an interrupted edit has to be settled.
    pub(crate) fn open(folder: &Path, environment: Environment) -> Result<Self, Failure> {
        let root = Root::new(folder)
            .map_err(|error| usage(format!("cannot open {} as a project: {error}", folder.display())))?;
        let home = Home::locate(&environment).map_err(usage)?;
        let workspace = Workspace::open(root, &home, environment.clone()).map_err(refused)?;
        let workspace = Arc::new(workspace);
        let checkers = Checkers::new(workspace.clone(), environment.clone());
        Ok(Self { workspace, checkers, environment, agent: OnceLock::new() })
    }

    /// Lets what its agent still runs end in good order.
    pub(crate) async fn stop(&self) {
        if let Some(agent) = self.agent.get() {
            agent.stop().await;
        }
    }

    pub(crate) fn agent(&self) -> &Agent {
        self.agent.get_or_init(|| Agent::new(self.workspace.clone(), self.environment.clone()))
    }
}
