//! The list of steps that a model keeps, for the user to watch.

use purlin_protocol::run::{Step, StepStatus};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Access, Context, Effect, Family, Tool, ToolError};

const MAX_STEPS: usize = 30;
const MAX_TITLE_BYTES: usize = 300;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct UpdateSteps {
    /// All of the steps, in order.
    steps: Vec<Step>,
}

impl Tool for UpdateSteps {
    const NAME: &'static str = "update_steps";
    const DESCRIPTION: &'static str = "For a task of three steps or more: set the list of steps that the user sees, \
    and update it as you go.";
    const FAMILY: Family = Family::Steps;
    const ACCESS: Access = Access::Note;

    fn subject(&self) -> String {
        String::new()
    }

    fn prepare(mut self, context: &mut Context) -> Result<Effect, ToolError> {
        if self.steps.len() > MAX_STEPS || self.steps.iter().any(|step| step.title.len() > MAX_TITLE_BYTES) {
            let problem = format!("give at most {MAX_STEPS} steps, of at most {MAX_TITLE_BYTES} bytes each");
            return Err(ToolError::invalid(Self::NAME, problem));
        }
        self.steps.iter_mut().for_each(|step| step.title = context.redactor.redact(&step.title));
        let done = self.steps.iter().filter(|step| step.status == StepStatus::Done).count();
        let answer = format!("{done} of {} done.", self.steps.len());
        context.traces.steps = Some(self.steps);
        Ok(Effect::Answer(answer))
    }
}
