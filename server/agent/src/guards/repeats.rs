//! A model that goes round in circles.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use purlin_models::ToolCall;
use purlin_protocol::run::Flag;
use purlin_tools::ToolError;
use serde_json::Value;

use crate::stop::Stop;

/// Long enough for a circle of three calls, and too short to hold a file's third reading against a long task.
const RECENT_CALLS: usize = 10;
const WARNED_AT: usize = 3;
const WARNING: &str = "\nWarning: you have repeated this same call, and nothing has changed in between. \
    Do something else: once more ends the task.";

/// The latest calls since a file last changed, each with the hash of its answer.
#[derive(Default)]
pub(crate) struct Repeats(VecDeque<((String, Value), u64)>);

impl Repeats {
    fn count(&self, key: &(String, Value)) -> usize {
        self.0.iter().filter(|(known, _)| known == key).count()
    }

    pub fn admit(&self, call: &ToolCall) -> Result<(), ToolError> {
        match self.count(&key(call)) {
            ..WARNED_AT => Ok(()),
            _ => {
                Err(ToolError::Failed("this call was repeated after a warning, so it was not run".to_owned()))
            }
        }
    }

    /// Returns a warning to add to the call's result.
    pub fn note(
        &mut self,
        call: &ToolCall,
        answer: Option<&str>,
        has_changed_files: bool,
    ) -> Option<&'static str> {
        let (own, hash) = (key(call), BuildHasherDefault::<DefaultHasher>::new().hash_one(answer));
        // A call that gets a new answer is waiting for something, and not going round.
        self.0.retain(
            |(known, then)| {
                if *known == own { answer.is_none() || *then == hash } else { !has_changed_files }
            },
        );
        if self.0.len() == RECENT_CALLS {
            self.0.pop_front();
        }
        self.0.push_back((own.clone(), hash));
        (self.count(&own) == WARNED_AT).then_some(WARNING)
    }

    /// Asked once the results of a turn are in.
    pub fn stop(&self) -> Option<Stop> {
        let ((tool, _), _) = self.0.iter().find(|(key, _)| self.count(key) > WARNED_AT)?;
        Some(Stop::flagged(
            Flag::RepeatedCall,
            format!("the model repeated the same call to {tool} after a warning"),
        ))
    }
}

fn key(call: &ToolCall) -> (String, Value) {
    (call.name.clone(), crate::transcript::StoredCall::from(call).arguments)
}
