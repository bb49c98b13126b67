//! A rename that the user allows with some of its doubtful sites too.

use super::{Gate, Passage, blocking};
use crate::effect::Change;
use crate::policy::Ruling;
use crate::{Sight, ToolError};

impl Gate<'_> {
    /// Picking a site is consent to its edit, so nothing is asked. What a rule denies stays denied, and
    /// a guarded file is edited only if the question said that it is one.
    pub(super) async fn with_picked(&self, passage: &Passage, change: Change) -> Result<Change, ToolError> {
        let was_warned = matches!(self.rule_on(&change)?, Ruling::Insist(_));
        let Some(plan) = change.plan.filter(|plan| plan.id_for_picking().is_some()) else {
            let fault = "the answer picks sites, and this edit is no rename, so nothing was changed";
            return Err(ToolError::Failed(fault.to_owned()));
        };
        self.unless_cancelled(self.setup.host.catch_up(&Sight::Plan)).await?;
        let (workspace, sites) = (self.setup.workspace.clone(), passage.picked.clone());
        let wider = self.unless_cancelled(blocking(move || plan.with_picked(sites, &workspace))).await???;
        match self.rule_on(&wider)? {
            Ruling::Deny(reason) => return Err(ToolError::Denied(reason)),
            Ruling::Insist(reason) if !was_warned => {
                return Err(ToolError::Denied(format!("{reason}, so its sites cannot be picked here")));
            }
            _ => {}
        }
        self.audit(&passage.tool, &passage.picked.join(", "), "picked by the user");
        Ok(wider)
    }
}
