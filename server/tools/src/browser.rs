//! A browser for the agent to drive.

use crate::Definition;

pub(crate) fn tools() -> Vec<Definition> {
    Vec::new()
}

#[derive(Default)]
pub struct Browsers {}

impl Browsers {
    pub(crate) async fn stop(&self) {}
}
