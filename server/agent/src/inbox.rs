//! What the user says while a task is at work.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::task::check_length;

/// Cheap to clone. `None` inside once the task has ended.
#[derive(Clone)]
pub struct Inbox(Arc<Mutex<Option<Vec<String>>>>);

impl Default for Inbox {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Some(Vec::new()))))
    }
}

impl Inbox {
    /// False if it is too late, or too long. A message that is taken is either read or handed back with the task's result.
    pub fn offer(&self, message: String) -> bool {
        check_length(message.len()).is_ok()
            && self.0.lock().as_mut().map(|messages| messages.push(message)).is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.lock().as_ref().is_none_or(Vec::is_empty)
    }

    pub(crate) fn take(&self) -> Vec<String> {
        self.0.lock().as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn close(&self) -> Vec<String> {
        self.0.lock().take().unwrap_or_default()
    }
}
