//! What a task's own change left undone. Nothing that was so before the task is held against it.

mod stubs;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use purlin_graph::{self as graph, BaseChange, QueryError, Watcher};
use purlin_protocol::failure::Failure;
use purlin_protocol::findings::VerifyReport;
use purlin_protocol::run::{Finding, Flag};
use purlin_text::{Document, RelPath};

use super::Questions;
use super::verify::is_code;
use crate::reports;
use crate::revision::Difference;

/// Dead code takes a look at the whole project, and a task should not end with a long silence.
const DEAD_CODE_LIMIT: Duration = Duration::from_secs(10);

pub struct Review {
    /// `None` when no file of the graph's changed.
    pub verification: Option<VerifyReport>,
    pub findings: Vec<Finding>,
    /// The checks that could not be made.
    pub notices: Vec<String>,
}

struct Deadline(Instant);

impl Watcher for Deadline {
    fn progress(&self, _done: usize, _total: usize) {}

    fn is_cancelled(&self) -> bool {
        Instant::now() > self.0
    }
}

impl Questions<'_> {
    /// `earlier` has each changed file as it would be without the task.
    pub fn review(&self, earlier: Vec<(RelPath, Option<Document>)>) -> Result<Review, Failure> {
        let mut review = Review { verification: None, findings: Vec::new(), notices: Vec::new() };
        let mut difference = Difference::default();
        let mut known = stubs::Known::new(earlier.iter().filter_map(|(_, before)| before.as_ref()));
        for (path, before) in earlier {
            let now = self.snapshot.read(&path).ok();
            if now.is_some() && !self.snapshot.contains(&path) {
                continue;
            }
            if let Some(now) = now.as_ref().filter(|_| is_code(&path)) {
                review.findings.extend(known.added(&path, now));
            }
            if self.graph.role(&path).is_some() {
                let before = before.map(|before| (path.clone(), before));
                difference.base.changes.push(BaseChange { path: now.map(|_| path), before });
            }
        }
        if difference.base.changes.is_empty() {
            return Ok(review);
        }
        pair_moves(&mut difference.base.changes);

        let verification = self.verify_difference(&difference, "the start of the task")?;
        review.findings.extend(verification.missed.iter().map(|missed| Finding {
            flag: Flag::IncompleteChange,
            path: missed.site.path.clone(),
            line: missed.site.line,
            message: missed.message.clone(),
        }));
        review.verification = Some(verification);

        let tests = self.graph.new_tests(&difference.base).map_err(reports::failure)?;
        let empty = tests.iter().filter(|(_, code)| stubs::is_empty_test(code));
        review.findings.extend(empty.map(|(test, _)| finding(Flag::EmptyTests, test, "tests nothing")));
        match self.newly_dead(&difference.base) {
            Ok(dead) => {
                review.findings.extend(dead.iter().map(|it| finding(Flag::DeadCode, it, "is never used")))
            }
            Err(QueryError::Cancelled) => review.notices.push(format!(
                "the change was not checked for dead code, which takes over {} s here; \
                 `purlin dead-code` does that",
                DEAD_CODE_LIMIT.as_secs()
            )),
            Err(error) => return Err(reports::failure(error)),
        }
        Ok(review)
    }

    fn has_empty_body(&self, symbol: &graph::Symbol) -> bool {
        let document = symbol.place.origin.in_project().and_then(|path| self.snapshot.read(path).ok());
        document
            .is_some_and(|it| it.text().get(symbol.extent.clone()).is_some_and(|text| text.ends_with("{}")))
    }

    fn newly_dead(&self, base: &graph::Base) -> Result<Vec<graph::Symbol>, QueryError> {
        let graph = self.graph.watched_by(Arc::new(Deadline(Instant::now() + DEAD_CODE_LIMIT)));
        let mut dead = graph.dead_code()?.dead;
        if !dead.is_empty() {
            // By name alone, so that what was dead and has only moved does not count.
            let known: HashSet<_> = graph.at(base).dead_code()?.dead.into_iter().map(|it| it.name).collect();
            dead.retain(|symbol| !known.contains(&symbol.name));
            // A method with an empty body is there to mark its type, and so is the one that it implements.
            let own_name =
                |symbol: &graph::Symbol| symbol.name.rsplit_once('.').map(|(_, name)| name.to_owned());
            let markers: HashSet<_> =
                dead.iter().filter(|it| self.has_empty_body(it)).filter_map(own_name).collect();
            dead.retain(|symbol| own_name(symbol).is_none_or(|name| !markers.contains(&name)));
        }
        Ok(dead)
    }
}

/// Takes a file that went and one that came for a move, if they have one name or are the only such pair.
fn pair_moves(changes: &mut Vec<BaseChange>) {
    let gone: Vec<_> = changes.extract_if(.., |change| change.path.is_none()).collect();
    let is_only_pair =
        gone.len() == 1 && changes.iter().filter(|change| change.before.is_none()).count() == 1;
    for change in gone {
        let name = change.before.as_ref().map(|(path, _)| path);
        let is_successor = |it: &&mut BaseChange| {
            let is_alike = |(new, old): (&RelPath, &RelPath)| {
                new.file_name() == old.file_name() || (is_only_pair && new.extension() == old.extension())
            };
            it.before.is_none() && it.path.as_ref().zip(name).is_some_and(is_alike)
        };
        match changes.iter_mut().find(is_successor) {
            Some(successor) => successor.before = change.before,
            None => changes.push(change),
        }
    }
}

fn finding(flag: Flag, symbol: &graph::Symbol, fault: &str) -> Finding {
    let message = format!("`{}` {fault}", symbol.name);
    Finding { flag, path: symbol.place.origin.to_string(), line: symbol.place.line, message }
}
