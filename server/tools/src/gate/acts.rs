//! An act's way through the gate: each of its needs, and then its work.

use purlin_protocol::run::Action;
use purlin_text::RelPath;

use super::consent::Question;
use super::{Gate, Output, Passage};
use crate::act::Act;
use crate::effect::ChangeKind;
use crate::policy::Ruling;
use crate::{Access, Need, Reply, ToolError};

impl Gate<'_> {
    pub(super) async fn act(
        &self,
        passage: &mut Passage,
        access: Access,
        act: Act,
    ) -> Result<Output, ToolError> {
        let Act { needs, work } = act;
        if self.setup.mode.is_plan && !access.is_read_only() {
            return Err(ToolError::PlanMode(format!("{} may change something", passage.tool)));
        }
        let mut warnings = String::new();
        for need in &needs {
            warnings += &self.meet(passage, need).await?;
        }
        let writes = needs.iter().any(|need| matches!(need, Need::Write { .. }));
        let working = async { if writes { work.await } else { self.unless_cancelled(work).await? } };
        let may_change_files =
            access == Access::Change && needs.iter().any(|it| !matches!(it, Need::Fetch(_)));
        let (reply, changed) =
            if may_change_files { self.watch(working).await? } else { (working.await, Vec::new()) };
        self.announce_changes(&changed);
        let Reply { text, pictures, activated, failure, next } = reply?;
        if let Some(next) = next {
            return Box::pin(self.bring_about(passage, access, *next)).await;
        }
        let text = text + &warnings + &self.warn_of_hidden(&changed);
        let has_kept = !access.is_read_only();
        Ok(Output { text, pictures, activated, failure, changed, has_kept, ..Output::default() })
    }

    /// Returns the warnings for the model.
    pub(super) async fn meet(&self, passage: &mut Passage, need: &Need) -> Result<String, ToolError> {
        match need {
            Need::Command(invocation) => return self.admit_command(passage, invocation).await,
            Need::Write { title, paths } => self.admit_write(passage, title, paths).await?,
            Need::Fetch(url) => _ = self.admit_fetch(passage, url).await?,
            Need::Trust { title, command } => {
                let ruling = Ruling::Insist(
                    "it came with the project, and `purlin trust` has not been run since it last changed"
                        .to_owned(),
                );
                let asking = self.obtain_consent(
                    passage,
                    ruling,
                    Question::plain(title, || Action::Command { command: command.clone() }),
                );
                asking.await.map_err(|error| match error {
                    ToolError::NobodyToAsk { title, .. } => ToolError::NobodyToAsk {
                        title,
                        advice: "read what it runs, and then run `purlin trust`",
                    },
                    other => other,
                })?;
            }
            Need::Foreign(arguments) => self.admit_foreign(passage, &passage.tool.clone(), arguments).await?,
            Need::ForeignAs(tool, arguments) => self.admit_foreign(passage, tool, arguments).await?,
        }
        Ok(String::new())
    }

    async fn admit_foreign(
        &self,
        passage: &mut Passage,
        tool: &str,
        arguments: &str,
    ) -> Result<(), ToolError> {
        self.refuse_if_denied(tool)?;
        let (title, action) = (format!("Call {tool} with {arguments}"), || Action::Command {
            command: format!("{tool} {arguments}"),
        });
        self.obtain_consent(passage, self.policy().foreign(tool), Question::plain(&title, action)).await
    }

    async fn admit_write(
        &self,
        passage: &mut Passage,
        title: &str,
        paths: &[RelPath],
    ) -> Result<(), ToolError> {
        let real: Vec<_> =
            paths.iter().map(|path| self.root.confine_entry(path.as_str())).collect::<Result<_, _>>()?;
        let action =
            || Action::Edit { paths: paths.iter().map(RelPath::to_string).collect(), diff: String::new() };
        let ruling = self.policy().change(ChangeKind::Write, &real);
        self.obtain_consent(passage, ruling, Question::plain(title, action)).await?;

        let followed = real.clone();
        self.record(|recording| recording.follow(followed)).await?;
        let workspace = &self.setup.workspace;
        let is_touched = |file: &RelPath| real.iter().any(|it| file.is_within(it));
        match workspace
            .modified_buffers()
            .into_iter()
            .find(is_touched)
            .or_else(|| workspace.unsaved_elsewhere(&real))
        {
            Some(file) => {
                Err(ToolError::Failed(format!("an editor holds unsaved changes to {file}. Save them first")))
            }
            None => Ok(()),
        }
    }
}
