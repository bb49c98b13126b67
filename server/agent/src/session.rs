//! What this server holds of a conversation besides what is stored: its plans and its modes.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use parking_lot::Mutex;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::models::ModelEntry;
use purlin_tools::Memory;

use crate::Agent;

/// A handle on one conversation, cheap to clone. It takes one task at a time.
#[derive(Clone)]
pub struct Session {
    id: String,
    pub(crate) memory: Arc<tokio::sync::Mutex<Memory>>,
    pub(crate) modes: Arc<Mutex<Modes>>,
}

/// Never stored: a safeguard that was switched off must not stay off unseen.
#[derive(Clone, Debug, Default)]
pub(crate) struct Modes {
    pub is_plan: bool,
    pub shows_secrets: bool,
    pub model: Option<String>,
    /// The list that `/model` showed last, which is what a number refers to.
    pub menu: Vec<ModelEntry>,
}

impl Session {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn is_plan(&self) -> bool {
        self.modes.lock().is_plan
    }

    /// It holds from the next task on.
    pub fn set_plan(&self, is_plan: bool) {
        self.modes.lock().is_plan = is_plan;
    }
}

#[derive(Default)]
pub(crate) struct Sessions(Mutex<HashMap<String, Session>>);

impl Sessions {
    pub fn start(&self) -> Session {
        self.open(format!("{:016x}", RandomState::new().hash_one(std::process::id())))
    }

    pub fn open(&self, id: String) -> Session {
        let new = Session { id: id.clone(), memory: Arc::default(), modes: Arc::default() };
        self.0.lock().entry(id).or_insert(new).clone()
    }
}

impl Agent {
    /// The conversation with this id, or without one a new conversation. It may block.
    pub fn session(&self, id: Option<&str>) -> Result<Session, Failure> {
        let Some(id) = id else { return Ok(self.sessions.start()) };
        let is_live = self.sessions.0.lock().contains_key(id);
        if is_live || self.stored()?.conversations().map_err(refused)?.iter().any(|row| row.id == id) {
            return Ok(self.sessions.open(id.to_owned()));
        }
        Err(usage(format!("this project has no conversation {id:?}; leave out sessionId to start one")))
    }
}
