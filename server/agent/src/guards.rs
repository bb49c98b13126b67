//! Holding a model's "done" against what has passed the gate.
//!
//! A guard that is not met sends the model back once. If it is still not met, the task fails with its flag.

mod repeats;

use std::collections::{BTreeMap, BTreeSet};

use purlin_protocol::findings::Completeness;
use purlin_protocol::run::{Event, Finding, Flag, GraphResult};
use purlin_tools::{ApplyRenamePlan, Ending, Host, Output, Script, Tool, ToolError, counted};
pub(crate) use repeats::Repeats;

use crate::run::Run;
use crate::stop::Stop;
use crate::wording;

const FINDINGS_LISTED: usize = 20;
const NOTHING_CHANGED: &str = "The task asks for a change, and no file has changed. Make the change with the tools, \
                               or say plainly why none can or should be made.";

pub(crate) struct Guards<'a> {
    task: &'a str,
    expects_change: bool,
    /// What fails the task, whatever the model says, unless a later call makes it good.
    unmet: BTreeMap<Obligation, Stop>,
    /// The last test or named check, if no file has changed since.
    fresh_check: Option<(String, Ending)>,
    has_run_named_check: bool,
    was_sent_back_to_change: bool,
    was_sent_back_to_mend: bool,
    pub repeats: Repeats,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Obligation {
    /// A call to this tool was not approved, or its plan could not be applied.
    Tool(String),
    /// This command, which the task spells out, failed.
    Check(String),
}

impl<'a> Guards<'a> {
    pub fn new(task: &'a str, is_plan: bool) -> Self {
        Self {
            task,
            expects_change: !is_plan && wording::orders_a_change(task),
            unmet: BTreeMap::new(),
            fresh_check: None,
            has_run_named_check: false,
            was_sent_back_to_change: false,
            was_sent_back_to_mend: false,
            repeats: Repeats::default(),
        }
    }

    pub fn note(&mut self, flags: &mut BTreeSet<Flag>, tool: &str, result: &Result<Output, ToolError>) {
        match result {
            Ok(output) => {
                self.unmet.remove(&Obligation::Tool(tool.to_owned()));
                self.expects_change &= !(output.has_kept && wording::is_about_notes_or_skills(self.task));
                self.expects_change &= !output.is_handed_on;
                self.fresh_check.take_if(|_| {
                    output.changed.iter().any(|path| !matches!(path.extension(), Some("md" | "rst")))
                });
                output.commands.iter().for_each(|ran| self.note_command(&ran.line, ran.ending, &ran.output));
            }
            Err(ToolError::PlanMode(_)) => {}
            Err(error) if error.is_unapproved() || tool == ApplyRenamePlan::NAME => {
                flags.extend(error.is_unapproved().then_some(Flag::NotApproved));
                self.unmet.insert(Obligation::Tool(tool.to_owned()), error.into());
            }
            Err(_) => {}
        }
    }

    fn note_command(&mut self, command: &str, ending: Ending, output: &str) {
        let is_named = wording::names_as_check(self.task, command);
        if is_named {
            let check = Obligation::Check(command.to_owned());
            self.has_run_named_check = true;
            self.unmet.remove(&check);
            self.unmet.extend(Stop::for_check(command, ending).map(|stop| (check, stop)));
        }
        let runs_tests: Vec<_> =
            Script::parse(command).launches().map(|words| wording::runs_tests(&words)).collect();
        if is_named || runs_tests.contains(&true) {
            // The exit code of `go test | tail` is that of `tail`.
            let is_masked = ending == Ending::Exited(0)
                && runs_tests.last() == Some(&false)
                && wording::shows_failure(output);
            self.fresh_check = Some((command.to_owned(), if is_masked { Ending::Exited(1) } else { ending }));
        }
    }

    /// What to send the model back with, or `None` if the task is done.
    pub async fn judge(&mut self, run: &mut Run<'_>, has_turns_left: bool) -> Result<Option<String>, Stop> {
        let has_changed = !run.gate.changed_files().is_empty();
        if let Some((_, stop)) = self.unmet.pop_first() {
            self.review(run).await;
            return Err(stop);
        }
        if !has_changed {
            return match (self.expects_change, has_turns_left && !self.was_sent_back_to_change) {
                (false, _) => Ok(None),
                (true, false) => {
                    Err(Stop::flagged(Flag::NoChange, "the task asked for a change, and no file changed"))
                }
                (true, true) => {
                    self.was_sent_back_to_change = true;
                    run.notice("nothing has changed, so the model is sent back once");
                    Ok(Some(NOTHING_CHANGED.to_owned()))
                }
            };
        }
        let flags_before = run.flags.clone();
        self.review(run).await;
        if run.caller.cancel.is_cancelled() {
            return Err(Stop::cancelled());
        }
        let unchecked = self.unchecked(&run.result.reply);
        let findings = &run.result.findings;
        if findings.is_empty() && unchecked.is_none() {
            run.is_checked = matches!(self.fresh_check, Some((_, Ending::Exited(0))));
            return Ok(None);
        }
        let place = |Finding { path, line, message, .. }: &Finding| format!("{path}:{line}: {message}");
        let mut faults: Vec<_> = findings.iter().take(FINDINGS_LISTED).map(place).collect();
        faults.extend(
            (findings.len() > FINDINGS_LISTED)
                .then(|| format!("and {} more", findings.len() - FINDINGS_LISTED)),
        );
        faults.extend(unchecked.iter().map(|stop| stop.message.clone()));
        let faults = run.gate.redactor().redact(&faults.join("\n  "));
        if has_turns_left && !std::mem::replace(&mut self.was_sent_back_to_mend, true) {
            let count = counted(findings.len() + unchecked.iter().count(), "fault");
            run.notice(format!("the change has {count}, so the model is sent back once:\n  {faults}"));
            (run.flags, run.result.findings) = (flags_before, Vec::new());
            return Ok(Some(format!(
                "Purlin checked your change. Mend these, or say why they should stay:\n  {faults}"
            )));
        }
        run.flags.extend(unchecked.and_then(|stop| stop.flag));
        Err(Stop::failed(format!("the change is in place, but unfinished:\n  {faults}")))
    }

    /// Tests count only when they ran after the last edit.
    fn unchecked(&self, reply: &str) -> Option<Stop> {
        let is_owed = self.has_run_named_check
            || wording::asks_for_tests(self.task)
            || wording::claims_tests_pass(reply);
        match &self.fresh_check {
            _ if !is_owed => None,
            Some((command, ending)) => Stop::for_check(command, *ending),
            None => Some(Stop::flagged(Flag::TestsNotRun, "no test or check has run since the last edit")),
        }
    }

    /// Has the graph look at what the task changed, and puts what it finds into the result.
    pub async fn review(&self, run: &mut Run<'_>) {
        run.result.results.clear();
        if run.gate.changed_files().is_empty() {
            return;
        }
        let reviewing = async {
            let (earlier, workspace) =
                (run.gate.without_the_task().await.map_err(|it| it.to_string())?, run.workspace.clone());
            let review = tokio::task::spawn_blocking(move || workspace.questions().review(earlier)).await;
            review.map_err(|error| error.to_string())?.map_err(|failure| failure.message)
        };
        let mut review = match run.caller.cancel.run_until_cancelled(reviewing).await {
            Some(Ok(review)) => review,
            Some(Err(reason)) => return run.notice(format!("the change could not be checked: {reason}")),
            None => return,
        };
        review.notices.iter().for_each(|notice| run.notice(notice));
        if let Some(report) =
            review.verification.filter(|it| !it.changes.is_empty() || it.verdict != Completeness::Complete)
        {
            run.flags.extend((!report.review.is_empty()).then_some(Flag::DoubtfulSites));
            let result = GraphResult::Verify(report);
            run.log.emit(Event::Result { result: result.clone().into() });
            run.result.results.push(result);
        }
        // "Add a helper `g`" asks for something that nothing uses yet.
        let is_asked_for = |finding: &Finding| {
            let name = finding.message.split('`').nth(1).and_then(|it| it.rsplit('.').next());
            self.task.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| Some(word) == name)
        };
        review.findings.retain(|finding| finding.flag != Flag::DeadCode || !is_asked_for(finding));
        run.flags.extend(review.findings.iter().map(|finding| finding.flag));
        run.result.findings = review.findings;
    }
}
