//! A model that goes round in circles.

use std::collections::VecDeque;

use purlin_models::ToolCall;
use purlin_protocol::run::Flag;
use purlin_tools::ToolError;
use serde_json::Value;

use crate::stop::Stop;

/// Long enough for a circle of three calls, and too short to hold a file's third reading against a long task.
const RECENT_CALLS: usize = 10;
const WARNED_AT: usize = 3;
const WARNING: &str = "\nWarning: you have repeated this same call, and nothing has changed in between. Do something else: \
                       once more ends the task.";

/// The latest calls since a file last changed.
#[derive(Default)]
pub(crate) struct Repeats(VecDeque<(String, Value)>);

impl Repeats {
    fn count(&self, key: &(String, Value)) -> usize {
        self.0.iter().filter(|known| *known == key).count()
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
    pub fn note(&mut self, call: &ToolCall, has_changed_files: bool) -> Option<&'static str> {
        if has_changed_files {
            self.0.retain(|known| *known == key(call));
        }
        if self.0.len() == RECENT_CALLS {
            self.0.pop_front();
        }
        self.0.push_back(key(call));
        (self.count(&key(call)) == WARNED_AT).then_some(WARNING)
    }

    /// Asked once the results of a turn are in.
    pub fn stop(&self) -> Option<Stop> {
        let (tool, _) = self.0.iter().find(|key| self.count(key) > WARNED_AT)?;
        Some(Stop::flagged(
            Flag::RepeatedCall,
            format!("the model repeated the same call to {tool} after a warning"),
        ))
    }
}

fn key(call: &ToolCall) -> (String, Value) {
    (call.name.clone(), crate::transcript::StoredCall::from(call).arguments)
}
