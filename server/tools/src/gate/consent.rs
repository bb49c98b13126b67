//! The gate's step from a ruling to a yes or a no.

use std::sync::Arc;

use purlin_protocol::run::{Action, Approval, Consent, Decision};
use purlin_text::Proposal;

use super::{Gate, Passage, Supervision};
use crate::policy::{Policy, Ruling};
use crate::{Grant, ToolError};

/// What the user would be asked.
pub(super) struct Question<'a, Describe> {
    pub title: &'a str,
    /// Called only if they are, since a diff takes time.
    pub action: Describe,
    pub proposal: Option<&'a Arc<Proposal>>,
    /// The rename plan whose doubtful sites they may pick.
    pub plan_id: Option<String>,
}

impl<'a, Describe> Question<'a, Describe> {
    /// One that takes only a yes or a no.
    pub fn plain(title: &'a str, action: Describe) -> Self {
        Self { title, action, proposal: None, plan_id: None }
    }
}

impl Gate<'_> {
    pub(super) fn policy(&self) -> Policy<'_> {
        let (root, home) = (self.root.unconfined(), self.setup.workspace.home());
        let project = self.setup.workspace.original_root().path();
        let own =
            [home.config_folder(), home.data_folder()].into_iter().filter(|it| !project.starts_with(it));
        Policy {
            permissions: &self.setup.settings.permissions,
            grants: self.resources.grants(),
            own_folders: own.filter_map(|folder| root.confine(folder).ok()).collect(),
            user_home: self.setup.environment.get("HOME"),
            root,
        }
    }

    pub(super) async fn obtain_consent(
        &self,
        passage: &mut Passage,
        ruling: Ruling,
        question: Question<'_, impl FnOnce() -> Action>,
    ) -> Result<(), ToolError> {
        let title = question.title.to_owned();
        let (consent, wording) = match ruling {
            Ruling::Deny(reason) => return Err(ToolError::Denied(reason)),
            Ruling::Allow => (Consent::Rule, "allowed by a rule"),
            Ruling::Ask { .. } if self.setup.mode.supervision != Supervision::Ask => {
                (Consent::Yes, "allowed in advance")
            }
            Ruling::Ask { always } => {
                (self.ask(passage, question, None, &always).await?, "allowed by the user")
            }
            Ruling::Insist(reason) => {
                (self.ask(passage, question, Some(reason), &[]).await?, "allowed by the user")
            }
        };
        passage.allowed_by = Some(consent);
        self.audit(&passage.tool, &title, wording);
        Ok(())
    }

    async fn ask(
        &self,
        passage: &mut Passage,
        question: Question<'_, impl FnOnce() -> Action>,
        reason: Option<String>,
        always: &[Grant],
    ) -> Result<Consent, ToolError> {
        let _asking = self.unless_cancelled(self.setup.kinship.asking.lock()).await?;
        let title = question.title.to_owned();
        let rules = always.iter().map(Grant::to_string).collect::<Vec<_>>().join(" and ");
        let advice = match reason {
            Some(_) => "this is asked even with --yes",
            None => "run the task again with --yes to allow it",
        };
        let approval = Approval {
            tool: passage.tool.clone(),
            title: title.clone(),
            reason,
            always: (!always.is_empty()).then(|| format!("{rules}, in this project")),
            plan_id: question.plan_id,
            action: (question.action)(),
        };
        let answer = self.unless_cancelled(self.setup.host.approve(approval, question.proposal)).await?;
        passage.rejected = answer.rejected.into_iter().collect();
        passage.picked = answer.pick;
        passage.comment = answer.comment.filter(|comment| !comment.trim().is_empty());
        match answer.decision {
            Decision::Allow => {}
            Decision::Always => {
                for grant in always {
                    self.audit("always", &grant.to_string(), "added");
                    if let Err(error) = grant.keep(self.setup.history) {
                        self.say_once(format!("the rule was not kept: {error}"));
                    }
                }
            }
            Decision::Deny => return Err(ToolError::Declined { title }),
            Decision::Unanswered => return Err(ToolError::NobodyToAsk { title, advice }),
        }
        Ok(Consent::User)
    }
}
