//! A rename that the user allows with some of its doubtful sites too.

use super::{Gate, Passage, blocking};
use crate::policy::Ruling;
use crate::tool::Change;
use crate::{Sight, ToolError};

impl Gate<'_> {
    /// Picking a site is consent to its edit, so nothing is asked. What a rule denies stays denied.
    pub(super) async fn with_picked(&self, passage: &Passage, change: Change) -> Result<Change, ToolError> {
        let Some(plan) = change.plan.filter(|plan| plan.id_for_picking().is_some()) else {
            let fault = "the answer picks sites, and this edit is no rename, so nothing was changed";
            return Err(ToolError::Failed(fault.to_owned()));
        };
        self.unless_cancelled(self.setup.host.catch_up(&Sight::Plan)).await?;
        let (workspace, sites) = (self.setup.workspace.clone(), passage.picked.clone());
        let wider = self.unless_cancelled(blocking(move || plan.with_picked(sites, &workspace))).await???;
        if let Ruling::Deny(reason) = self.rule_on(&wider)? {
            return Err(ToolError::Denied(reason));
        }
        self.audit(passage.tool, &passage.picked.join(", "), "picked by the user");
        Ok(wider)
    }
}
