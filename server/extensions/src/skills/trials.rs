//! Whether another text for a skill has proved better. A trial counts only for the two exact texts that it compared.

use std::collections::BTreeMap;
use std::sync::Arc;

use purlin_protocol::capabilities::{SkillReport, SkillVersion, Uses};
use purlin_store::{History, TrialRow};
use purlin_text::Document;
use purlin_tools::{ToolError, counted};
use purlin_workspace::Workspace;

use super::{Skill, version_of};

/// How `candidate` stands against `current`. A task that is tried again is still one trial, and a regression
/// is never made good by a better run.
pub(super) fn standing(all: &[TrialRow], current: &str, candidate: &str, needed: u32) -> SkillVersion {
    let mut by_task = BTreeMap::<String, Vec<&TrialRow>>::new();
    for trial in all.iter().filter(|it| it.baseline == current && it.candidate == candidate) {
        let task = trial.task.to_lowercase();
        let words: Vec<_> =
            task.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        by_task.entry(words.join(" ")).or_default().push(trial);
    }
    let gain = |trial: &&TrialRow| trial.candidate_score - trial.baseline_score;
    let count = |holds: &dyn Fn(&&TrialRow) -> bool| {
        by_task.values().filter(|runs| runs.iter().any(holds)).count() as u32
    };
    let (trials, regressions) = (by_task.len() as u32, count(&|trial| gain(trial) < 0.0));
    let gains = by_task.values().map(|runs| runs.iter().map(gain).sum::<f64>() / runs.len() as f64);
    let uplift = gains.fold(0.0, |sum, gain| sum + gain) / f64::from(trials.max(1));
    let obstacle = match () {
        () if candidate == current => Some("it is the skill's text already".to_owned()),
        () if regressions > 0 => Some(format!(
            "it did worse at least once on {}, which is a regression",
            counted(regressions as usize, "task")
        )),
        () if trials < needed => Some(format!(
            "it has {} of the {needed} that it needs",
            counted(trials as usize, "distinct trial")
        )),
        () => (uplift <= 0.0).then(|| "it shows no uplift".to_owned()),
    };
    SkillVersion {
        version: candidate.to_owned(),
        earlier: candidate != current && all.iter().any(|trial| trial.baseline == candidate),
        trials,
        self_reported: count(&|trial| trial.is_self_reported),
        uplift,
        regressions,
        obstacle,
    }
}

/// "3 trials (1 self-reported), uplift +0.33".
pub(super) fn evidence(SkillVersion { trials, self_reported, uplift, .. }: &SkillVersion) -> String {
    let label = match self_reported {
        0 => "measured".to_owned(),
        all if all == trials => "self-reported".to_owned(),
        some => format!("{some} self-reported"),
    };
    match trials {
        0 => "no trials".to_owned(),
        _ => format!("{} ({label}), uplift {uplift:+.2}", counted(*trials as usize, "trial")),
    }
}

/// The skill's text of now, or another that is kept.
pub(crate) fn text_of(
    workspace: &Workspace,
    skill: &Skill,
    version: Option<&str>,
    history: &History,
) -> Result<Arc<Document>, ToolError> {
    let current = skill.read(workspace)?;
    let Some(version) = version.filter(|it| *it != version_of(&current)) else { return Ok(current) };
    let kept = history
        .skill_texts(&skill.name)
        .map_err(ToolError::failed)?
        .into_iter()
        .find(|(id, _)| id == version);
    let unknown = || ToolError::Failed(format!("the skill {} has no version {version}", skill.name));
    kept.map(|(_, text)| Document::new(text).into()).ok_or_else(unknown)
}

pub(crate) fn report(
    workspace: &Workspace,
    skill: &Skill,
    version: Option<&str>,
    (history, needed): (&History, u32),
    usage: Uses,
) -> Result<SkillReport, ToolError> {
    let (shown, current) =
        (text_of(workspace, skill, version, history)?, version_of(&*skill.read(workspace)?));
    let (trials, kept) = (
        history.trials(&skill.name).map_err(ToolError::failed)?,
        history.skill_texts(&skill.name).map_err(ToolError::failed)?,
    );
    let others = kept.iter().filter(|(id, _)| *id != current);
    let versions: Vec<_> = others.map(|(id, _)| standing(&trials, &current, id, needed)).collect();
    let (entry, files) = (skill.entry(usage), skill.files(workspace));
    let place = entry.path.as_deref().unwrap_or("bundled with Purlin");
    let mut text = format!("{}@{}, {place}\n\n{}\n", skill.name, version_of(&shown), shown.text().trim());
    text.extend((!files.is_empty()).then(|| format!("\nBeside it: {}\n", files.join(", "))));
    for it in &versions {
        let verdict = it.obstacle.as_deref().unwrap_or("it can be promoted");
        text += &match it.earlier && it.trials == 0 {
            true => format!("\nEarlier version {}", it.version),
            false => format!("\nCandidate {}: {}; {verdict}", it.version, evidence(it)),
        };
    }
    let (version, content, text) = (version_of(&shown), shown.text().to_owned(), text.trim_end().to_owned());
    Ok(SkillReport { skill: entry, version, content, files, versions, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn obstacle(trials: &[(&str, &str, f64, f64)]) -> Option<String> {
        let row = |&(baseline, task, baseline_score, candidate_score): &(&str, &str, f64, f64)| TrialRow {
            baseline: baseline.to_owned(),
            candidate: "new".to_owned(),
            task: task.to_owned(),
            baseline_score,
            candidate_score,
            is_self_reported: true,
        };
        standing(&trials.iter().map(row).collect::<Vec<_>>(), "old", "new", 2).obstacle
    }

    #[test]
    fn promotion_takes_distinct_tasks_an_uplift_and_no_regression() {
        let win = ("old", "a b", 0.0, 1.0);
        assert_eq!(obstacle(&[win, ("old", "c", 1.0, 1.0)]), None);
        for (others, expected) in [
            (&[("old", " A  b.", 0.0, 1.0)][..], "1 distinct trial of the 2"),
            (&[("older", "c", 0.0, 1.0)], "1 distinct trial of the 2"),
            (&[("old", "c", 0.5, 0.4), ("old", "c", 0.0, 1.0)], "regression"),
        ] {
            assert!(obstacle(&[&[win], others].concat()).unwrap().contains(expected), "{others:?}");
        }
        assert!(obstacle(&[("old", "a", 1.0, 1.0), ("old", "b", 0.0, 0.0)]).unwrap().contains("no uplift"));
    }
}
