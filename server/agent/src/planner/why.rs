//! Reading the planner's record back.

use purlin_protocol::context::{Candidate, Part, Share, WhyParams, WhyReport};
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_text::{PathError, RelPath, one_line};
use purlin_workspace::may_hold_credentials;

use crate::Agent;

/// Of the source, so that what was included stays on the screen.
const REJECTS_SHOWN: usize = 3;

impl Agent {
    /// It may block.
    pub fn why(&self, WhyParams { session_id, path }: WhyParams) -> Result<WhyReport, Failure> {
        let history = self.stored()?;
        let place = if session_id.is_some() { "conversation" } else { "project" };
        let conversations = match session_id {
            Some(id) => vec![id],
            None => history.conversations().map_err(refused)?.into_iter().map(|row| row.id).collect(),
        };
        let record = conversations.iter().find_map(|id| history.context(id).transpose());
        let record = record.ok_or_else(|| {
            refused(format!("there is nothing to explain: no task has gone to a model in this {place}"))
        })?;
        let mut report: WhyReport = serde_json::from_str(&record.map_err(refused)?).map_err(refused)?;
        report.shares.sort_by_key(|share| share.part);
        report.candidates.sort_by_key(|candidate| (candidate.part, !candidate.included));
        report.text = match path {
            None => describe(&report),
            Some(path) => {
                report.candidates = self.about(&path, &report)?;
                report.candidates.iter().map(line).collect::<Vec<_>>().join("\n")
            }
        };
        Ok(report)
    }

    /// What never was a candidate is explained by how the project is now.
    fn about(&self, given: &str, report: &WhyReport) -> Result<Vec<Candidate>, Failure> {
        self.workspace.configure().map_err(usage)?;
        let (given, root) = (given.trim_start_matches('@'), self.workspace.root());
        let confined = root.confine(given);
        let path = confined.as_ref().map_or_else(|_| RelPath::new(given), Clone::clone);
        let is_about_it = |it: &&Candidate| it.path.as_deref() == Some(path.as_str());
        let found: Vec<_> = report.candidates.iter().filter(is_about_it).cloned().collect();
        let for_all = report.candidates.iter().find(|it| it.part == Part::Source && it.path.is_none());
        let reason = match confined {
            _ if !found.is_empty() => return Ok(found),
            Err(PathError::Denied(_)) => "`paths_deny` covers it",
            Err(error) => return Err(refused(error)),
            Ok(_) if may_hold_credentials(&path) => "it may hold credentials, so it is never indexed",
            Ok(_) if self.workspace.refresh().contains(&path) => for_all
                .map_or("it is not among the best results of the search for the task's words", |it| {
                    &it.reason
                }),
            Ok(_) if root.join(&path).is_file() => "it is ignored, so it is not indexed",
            Ok(_) => return Err(refused(format!("{path} is no file of this project"))),
        };
        let (name, reason) = (path.to_string(), reason.to_owned());
        Ok(vec![Candidate {
            part: Part::Source,
            path: Some(name.clone()),
            name,
            reason,
            ..Candidate::default()
        }])
    }
}

fn describe(WhyReport { task, window, shares, candidates, .. }: &WhyReport) -> String {
    let total: u64 = shares.iter().map(|share| share.used).sum();
    let mut text =
        format!("\"{}\" began with about {total} tokens, in a window of {window}.\n", one_line(task, 72));
    for Share { part, budget, used } in shares {
        text += &match budget {
            Some(budget) if *part == Part::Reserve => format!("\n{part}: {budget} for the reply"),
            Some(budget) => format!("\n{part}: {used} of {budget}"),
            None => format!("\n{part}: {used}"),
        };
        let own: Vec<_> = candidates.iter().filter(|it| it.part == *part).collect();
        let included = own.iter().filter(|it| it.included).count();
        let shown = if *part == Part::Source { own.len().min(included + REJECTS_SHOWN) } else { own.len() };
        text.extend(own[..shown].iter().map(|it| format!("\n  {}", line(it))));
        text.extend(
            (shown < own.len())
                .then(|| format!("\n  and {} more; name a file to see how it fared", own.len() - shown)),
        );
    }
    text
}

fn line(Candidate { name, included, score, reason, .. }: &Candidate) -> String {
    let score = score.as_ref().map(|score| format!(" ({:.2})", score.total)).unwrap_or_default();
    format!("{} {name}{score}: {reason}", if *included { "✓ included" } else { "✗ left out" })
}
