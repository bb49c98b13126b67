//! Programs that go on running between calls.

use crate::Definition;

pub(crate) fn tools() -> Vec<Definition> {
    Vec::new()
}

#[derive(Default)]
pub struct Processes {}

impl Processes {
    pub(crate) async fn stop(&self) {}
}
