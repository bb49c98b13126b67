//! The tools that change a skill, which they do only when trials have borne the change out.

use std::fs;
use std::sync::Arc;

use purlin_store::{History, JudgedRun, TrialRow};
use purlin_text::{Document, one_line, split_header, write_atomically};
use purlin_tools::{Access, Context, Effect, Family, Keeping, Tool, ToolError, count_redactions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::library::Library;
use super::tools::{in_the_project, invalid, sound};
use super::trials::{evidence, standing, text_of};
use super::{Place, Skill, version_of};
use crate::with_plain_endings;

const TASK_BYTES: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SkillImprove {
    /// The skill's name.
    skill: String,
    /// The whole new SKILL.md, or all of it after the header.
    text: String,
}

impl Tool for SkillImprove {
    const NAME: &'static str = "skill_improve";
    const DESCRIPTION: &'static str =
        "Offer a better text for a skill. It is kept as a candidate, and the skill stays as it is.";
    const FAMILY: Family = Family::Skills;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.skill.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let pair = Pair::of::<Self>(context, &self.skill, &self.text)?;
        Ok(Effect::Keep(Keeping::new(move |_, history| {
            pair.keep(history)?;
            Ok(format!(
                "Kept as candidate {} of {}. It needs trials before it can be promoted.",
                pair.versions().1,
                pair.skill.name
            ))
        })))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SkillEvaluate {
    /// The skill's name.
    skill: String,
    /// The candidate's id, or its exact text.
    candidate: String,
    /// What was tried. A task that is tried again is still one trial.
    task: Option<String>,
    /// With the skill's text, from 0 for a failure to 1 for a success.
    baseline_score: Option<f64>,
    /// With the candidate.
    candidate_score: Option<f64>,
    /// The id of a conversation that did the task with the skill's text.
    baseline_session: Option<String>,
    /// The id of one that did it with the candidate.
    candidate_session: Option<String>,
}

impl Tool for SkillEvaluate {
    const NAME: &'static str = "skill_evaluate";
    const DESCRIPTION: &'static str = "Record one trial: how a task went with a skill's text, and with a candidate. \
        Give two conversations for Purlin to judge, or else the task and two scores, which are labelled self-reported.";
    const FAMILY: Family = Family::Skills;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.skill.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let pair = Pair::of::<Self>(context, &self.skill, &self.candidate)?;
        let (baseline, candidate) = pair.versions();
        let is_self_reported = self.baseline_session.is_none();
        let sessions = (self.baseline_session, self.candidate_session);
        let (task, baseline_score, candidate_score) =
            match (sessions, self.task, self.baseline_score, self.candidate_score) {
                ((Some(one), Some(other)), _, None, None) => {
                    let judge =
                        |session, version| judged(context.history(), session, &pair.skill.name, version);
                    let ((one, before), (other, after)) =
                        (judge(&one, &baseline)?, judge(&other, &candidate)?);
                    if (&one.task, &one.model) != (&other.task, &other.model) {
                        let what = if one.task == other.task { "models" } else { "tasks" };
                        return Err(ToolError::Failed(format!(
                            "those conversations had different {what}, so they are no pair"
                        )));
                    }
                    (one.task, before, after)
                }
                ((None, None), Some(task), Some(before), Some(after))
                    if task.contains(char::is_alphanumeric) =>
                {
                    if ![before, after].iter().all(|it| (0.0..=1.0).contains(it)) {
                        return Err(invalid::<Self>("a score is from 0 to 1"));
                    }
                    (one_line(&context.without_secrets(&task), TASK_BYTES), before, after)
                }
                _ => {
                    return Err(invalid::<Self>("give both conversations, or else the task and both scores"));
                }
            };
        let trial = TrialRow { baseline, candidate, task, baseline_score, candidate_score, is_self_reported };
        let needed = context.settings().min_trials;
        Ok(Effect::Keep(Keeping::new(move |_, history| {
            pair.keep(history)?;
            let trials =
                history.add_trial(&pair.skill.name, &trial).and_then(|()| history.trials(&pair.skill.name));
            let standing =
                standing(&trials.map_err(ToolError::failed)?, &trial.baseline, &trial.candidate, needed);
            let verdict = standing.obstacle.as_deref().unwrap_or("it can be promoted");
            Ok(format!("Recorded. Candidate {}: {}; {verdict}.", trial.candidate, evidence(&standing)))
        })))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SkillPromote {
    /// The skill's name.
    skill: String,
    /// The candidate's id, or its exact text.
    candidate: String,
}

impl Tool for SkillPromote {
    const NAME: &'static str = "skill_promote_validated";
    const DESCRIPTION: &'static str = "Make a candidate a skill's text, if it has enough distinct trials, an uplift and no \
        regression. The old version is kept.";
    const FAMILY: Family = Family::Skills;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.skill.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let pair = Pair::of::<Self>(context, &self.skill, &self.candidate)?;
        let ((old, new), Pair { skill, current, candidate }) = (pair.versions(), pair);
        let (name, trials) = (&skill.name, context.history().trials(&skill.name).map_err(ToolError::failed)?);
        let standing = standing(&trials, &old, &new, context.settings().min_trials);
        if let Some(obstacle) = &standing.obstacle {
            let is_outdated = trials.iter().any(|trial| trial.candidate == new && trial.baseline != old);
            let aside =
                if is_outdated { ". Trials against an earlier text of the skill do not count" } else { "" };
            return Err(ToolError::Failed(format!("candidate {new} was not promoted: {obstacle}{aside}")));
        }
        // Recording a trial has kept the old text.
        let title = format!("Change the skill {name}, after {}", evidence(&standing));
        let answer =
            format!("Promoted {new} after {}. The old text is kept as {name}@{old}.", evidence(&standing));
        match &skill.place {
            Place::Project { file, .. } => {
                Effect::write_skill(title, answer, file.clone(), Some(&current), candidate.text())
            }
            Place::Bundled(_) => {
                Effect::write_skill(title, answer, in_the_project(name), None, candidate.text())
            }
            Place::User { file, shown, .. } => {
                let (place, shown, texts) = (
                    context.workspace().root().join(file),
                    shown.clone(),
                    (current.clone(), candidate.clone()),
                );
                let keeping = Keeping::new(move |workspace, _| {
                    if skill.read(workspace)?.hash() != current.hash() {
                        return Err(ToolError::Failed(format!(
                            "the skill {} has changed meanwhile",
                            skill.name
                        )));
                    }
                    // The history is this project's, and the skill every project's.
                    let (permissions, copy) =
                        (fs::metadata(&place).ok().map(|it| it.permissions()), format!(".SKILL.{old}.md"));
                    write_atomically(&place.with_file_name(&copy), &current.to_bytes(), permissions.clone())
                        .and_then(|()| write_atomically(&place, candidate.text().as_bytes(), permissions))
                        .map(|()| format!("{answer} It is also beside the skill, in {copy}."))
                        .map_err(|error| ToolError::Failed(format!("cannot write the skill: {error}")))
                });
                let reason = format!("{shown} is outside the project, and guides every other");
                Ok(Effect::Keep(
                    keeping.if_allowed(title, &shown, texts.0.text(), texts.1.text()).guarded(reason),
                ))
            }
        }
    }
}

/// A skill's text, and another that is to be compared with it.
struct Pair {
    skill: Skill,
    current: Arc<Document>,
    candidate: Arc<Document>,
}

impl Pair {
    /// A candidate without a header takes the skill's.
    fn of<Caller: Tool>(context: &Context, name: &str, candidate: &str) -> Result<Self, ToolError> {
        let (workspace, id) = (context.workspace(), candidate.trim());
        let skill = Library::scan(workspace, std::iter::empty(), None).find(name)?.clone();
        let current = skill.read(workspace)?;
        let holds_a_secret = |text: &str| !count_redactions(&context.without_secrets(text)).is_empty();
        if holds_a_secret(current.text()) {
            let reason =
                format!("{} holds a secret, and its text would be stored; take that out first", skill.name);
            return Err(ToolError::Failed(reason));
        }
        let candidate = if id.len() == version_of(&current).len()
            && id.chars().all(|it| it.is_ascii_hexdigit())
        {
            text_of(workspace, &skill, Some(id), context.history())?
        } else {
            let text = candidate.trim_start_matches('\u{feff}');
            let own = with_plain_endings(current.text());
            let lacked = split_header(&own).filter(|_| split_header(&with_plain_endings(text)).is_none());
            let text = lacked.map_or(text.to_owned(), |(header, _)| format!("{header}\n{}\n", text.trim()));
            if holds_a_secret(&text) {
                return Err(invalid::<Caller>(
                    "it holds a secret or a stand-in for one, and those are never stored",
                ));
            }
            sound::<Caller>(text, &skill.name)?
        };
        if candidate.hash() == current.hash() {
            return Err(ToolError::Failed(format!("that is the text that {} has now", skill.name)));
        }
        Ok(Self { skill, current, candidate })
    }

    fn versions(&self) -> (String, String) {
        (version_of(&self.current), version_of(&self.candidate))
    }

    fn keep(&self, history: &History) -> Result<(), ToolError> {
        let keep = |it: &Arc<Document>| history.keep_skill_text(&self.skill.name, &version_of(it), it.text());
        [&self.current, &self.candidate].into_iter().try_for_each(keep).map_err(ToolError::failed)
    }
}

/// A conversation's run with exactly this text of a skill, and its score.
fn judged(
    history: &History,
    session: &str,
    skill: &str,
    version: &str,
) -> Result<(JudgedRun, f64), ToolError> {
    match &history.runs_with(session, skill).map_err(ToolError::failed)?[..] {
        [run] if run.version == version => match run.has_passed {
            Some(has_passed) => Ok((run.clone(), f64::from(has_passed))),
            None => Err(format!(
                "nothing judged the run with {skill}@{version}: no test or check ran after a change, and no guard failed it"
            )),
        },
        _ => Err(format!(
            "conversation {session} did not run with {skill}@{version}, and with that text alone"
        )),
    }
    .map_err(ToolError::Failed)
}
