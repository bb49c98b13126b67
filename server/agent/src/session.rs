//! Conversations, kept in memory for as long as the server runs.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};

use purlin_models::Message;
use purlin_tools::Memory;

#[derive(Debug, thiserror::Error)]
#[error("this server has no conversation {0:?}; leave out sessionId to start one")]
pub struct UnknownSession(String);

/// A handle on one conversation, cheap to clone. It takes one task at a time.
#[derive(Clone)]
pub struct Session {
    id: String,
    pub(crate) conversation: Arc<tokio::sync::Mutex<Conversation>>,
}

impl Session {
    pub fn id(&self) -> &str {
        &self.id
    }
}

#[derive(Default)]
pub(crate) struct Conversation {
    pub messages: Vec<Message>,
    pub memory: Memory,
}

#[derive(Default)]
pub(crate) struct Sessions {
    by_id: Mutex<HashMap<String, Session>>,
    /// Keeps an id from an earlier server from naming some other conversation in this one.
    seed: RandomState,
}

impl Sessions {
    pub fn start(&self) -> Session {
        let mut by_id = self.by_id.lock().unwrap_or_else(PoisonError::into_inner);
        let id = format!("{:016x}", self.seed.hash_one(by_id.len()));
        let session = Session { id: id.clone(), conversation: Arc::default() };
        by_id.insert(id, session.clone());
        session
    }

    pub fn find(&self, id: &str) -> Result<Session, UnknownSession> {
        let by_id = self.by_id.lock().unwrap_or_else(PoisonError::into_inner);
        by_id.get(id).cloned().ok_or_else(|| UnknownSession(id.to_owned()))
    }
}
