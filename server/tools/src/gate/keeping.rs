//! The way through the gate of a change to notes, trials or the user's own skills.

use purlin_protocol::run::Action;

use super::consent::Question;
use super::{Gate, Output, Passage, blocking};
use crate::{Keeping, ToolError};

impl Gate<'_> {
    pub(super) async fn keep(&self, passage: &mut Passage, keeping: Keeping) -> Result<Output, ToolError> {
        if self.setup.mode.is_plan {
            return Err(ToolError::PlanMode(format!("{} changes what Purlin keeps", passage.tool)));
        }
        if let Some((title, diff)) = keeping.question {
            let action = || Action::Edit { paths: Vec::new(), diff };
            let question = Question::plain(&title, action);
            self.obtain_consent(
                passage,
                self.policy().keep(keeping.guard.filter(|_| self.setup.mode.has_model)),
                question,
            )
            .await?;
            if !passage.rejected.is_empty() {
                return Err(ToolError::Declined { title });
            }
        }
        let (workspace, history) = (self.setup.workspace.clone(), self.setup.history.clone());
        let text = blocking(move || (keeping.work)(&workspace, &history)).await??;
        Ok(Output { text, has_kept: true, ..Output::default() })
    }
}
