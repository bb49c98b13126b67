//! Review: stepping through hunks and doubtful sites, ticking them, and applying what is ticked.
//!
//! One sheet serves a rename plan, an edit that waits for approval, and a finished task's changes. They differ
//! in what can be ticked, and in what Enter sends.

mod sheet;

use purlin_protocol::checkpoints::{ChangesReport, RejectParams, UndoParams, UndoReport};
use purlin_protocol::methods;
use purlin_protocol::params::{RenameParams, Subject};
use purlin_protocol::plan::{Intent, PlanReport};
use purlin_protocol::run::{ApprovalParams, ApprovalResponse, Decision};
use ratatui::layout::Rect;
use serde_json::Value;

use super::peek::Peek;
use crate::canvas::{Canvas, split_top};
use crate::input::Key;
use crate::pane::{Action, Applied, Binding, Context, Outcome, Pane, hint};
use crate::server::Remote;
use crate::text::words::{count, dotted};
use crate::text::{Row, row};
use crate::tokens::{FAINT, STRONG, Status};
use crate::widgets::Pager;
use sheet::Sheet;

enum Purpose {
    /// Of the request with this id.
    Approval(Value),
    Plan(Box<RenameParams>, Box<Remote<PlanReport>>),
    AwaitingChanges(Remote<ChangesReport>),
    Changes(u32, Remote<UndoReport>),
}

pub(crate) struct Review {
    title: String,
    purpose: Purpose,
    sheet: Sheet,
    pager: Pager,
    /// The last key was an Esc that would have dropped the ticks.
    is_warned: bool,
}

impl Review {
    /// `plan` is the one that the edit applies.
    pub(crate) fn of_approval(id: Value, params: &ApprovalParams, plan: Option<&PlanReport>) -> Self {
        let mut sheet = Sheet::default();
        plan.into_iter().for_each(|plan| sheet.add_doubts(plan));
        for file in &params.files {
            let fate = match (&file.moved_to, &file.before, &file.after) {
                (Some(path), ..) => format!("moved to {path}"),
                (_, None, _) => "new file".to_owned(),
                (_, _, None) => "file deleted".to_owned(),
                _ => String::new(),
            };
            sheet.add_hunks((&file.path, &fate), &file.hunks, &[]);
        }
        Self::new(params.approval.title.clone(), Purpose::Approval(id), sheet)
    }

    /// `None` unless it is a rename that could be applied.
    pub(crate) fn of_plan(plan: &PlanReport) -> Option<Self> {
        let Intent::Rename { new_name } = &plan.intent else { return None };
        let (symbol, sites) = (&plan.references.symbol, &plan.references.sites);
        let subject =
            Subject::Symbol { symbol: format!("{}:{}:{}", symbol.path, symbol.line, symbol.column) };
        let params = RenameParams {
            plan_id: Some(plan.plan_id.clone()),
            include_ambiguous: plan.include_ambiguous,
            pick: sites.iter().filter(|site| site.picked).map(|site| site.place()).collect(),
            ..RenameParams::new(subject, new_name.clone())
        };
        let mut sheet = Sheet::default();
        sheet.add_doubts(plan);
        sheet.add_diff(&plan.diff);
        let is_open = plan.conflicts.is_empty() && !plan.applied;
        is_open.then(|| Self::new(plan.title(), Purpose::Plan(params.into(), Box::default()), sheet))
    }

    /// Without a `checkpoint`, of the latest task that changed something.
    pub(crate) fn of_changes(checkpoint: Option<u32>, cx: &Context) -> Self {
        let changes = cx.server.ask::<methods::Changes>(UndoParams { checkpoint });
        Self::new("The task's changes".to_owned(), Purpose::AwaitingChanges(changes), Sheet::default())
    }

    fn new(title: String, purpose: Purpose, sheet: Sheet) -> Self {
        let mut review = Self { title, purpose, sheet, pager: Pager::default(), is_warned: false };
        review.lay_out();
        review
    }

    fn lay_out(&mut self) {
        let (rows, stops) = self.sheet.rows();
        self.pager.replace(rows);
        self.pager.set_stops(stops);
    }

    fn is_applying(&self) -> bool {
        match &self.purpose {
            Purpose::Plan(_, applied) => applied.is_awaited(),
            Purpose::Changes(_, applied) => applied.is_awaited(),
            Purpose::Approval(_) | Purpose::AwaitingChanges(_) => false,
        }
    }

    fn apply(&mut self, cx: &mut Context) -> Outcome {
        let (pick, rejected) = (self.sheet.picked(), self.sheet.rejected());
        match &mut self.purpose {
            Purpose::Approval(id) => {
                let is_all_rejected = rejected.len() == self.sheet.hunks() && pick.is_empty();
                let decision = if is_all_rejected { Decision::Deny } else { Decision::Allow };
                cx.act(Action::Answer(id.clone(), ApprovalResponse { pick, rejected, ..decision.into() }));
                return Outcome::Closed;
            }
            Purpose::Plan(params, applied) => {
                let pick = [params.pick.clone(), pick].concat();
                **applied = cx.server.ask::<methods::Rename>(RenameParams { pick, ..*params.clone() });
            }
            Purpose::Changes(..) if rejected.is_empty() => return Outcome::Closed,
            Purpose::Changes(checkpoint, applied) => {
                *applied = cx
                    .server
                    .ask::<methods::Reject>(RejectParams { checkpoint: *checkpoint, hunks: rejected });
            }
            Purpose::AwaitingChanges(_) => {}
        }
        Outcome::Used
    }

    fn tally(&self) -> Row {
        let (hunks, sites) = (self.sheet.hunks(), self.sheet.sites());
        let parts = [
            (hunks > 0)
                .then(|| format!("{} of {}", hunks - self.sheet.rejected().len(), count(hunks, "hunk"))),
            (sites > 0).then(|| format!("{} of {sites} doubtful", self.sheet.picked().len())),
        ];
        row(FAINT, dotted(parts))
    }
}

impl Pane for Review {
    fn key(&mut self, key: Key, cx: &mut Context) -> Outcome {
        let (stop, is_warned) = (self.pager.stop(), std::mem::take(&mut self.is_warned));
        match key.as_motion() {
            _ if self.is_applying() => {}
            Key::Esc | Key::Char('q')
                if !is_warned && (self.sheet.picked(), self.sheet.rejected()) != Default::default() =>
            {
                self.is_warned = true;
                cx.flash("Your ticks have not been applied. Enter applies them; esc again drops them");
            }
            Key::Esc | Key::Char('q') => return Outcome::Closed,
            Key::Enter | Key::Char(' ' | 'y' | 'n' | 'f') if cx.is_mid_sentence() => return Outcome::Unused,
            Key::Enter => return self.apply(cx),
            Key::Char('o') if let Some(place) = self.pager.place() => cx.push(Peek::at(place, cx)),
            Key::Right | Key::Tab => self.pager.step(1),
            Key::Left | Key::BackTab => self.pager.step(-1),
            Key::Char(choice @ (' ' | 'y' | 'n' | 'f')) => {
                match choice {
                    ' ' => self.sheet.tick(stop, None),
                    'f' => self.sheet.tick_file(stop),
                    _ => self.sheet.tick(stop, Some(choice == 'y')),
                }
                self.lay_out();
                if matches!(choice, 'y' | 'n') {
                    self.pager.step(1);
                }
            }
            key => return self.pager.key(key).into(),
        }
        Outcome::Used
    }

    fn update(&mut self, cx: &mut Context) -> Outcome {
        let applied = match &mut self.purpose {
            Purpose::Approval(id) if cx.standing.approval.as_ref() != Some(id) => return Outcome::Closed,
            Purpose::Approval(_) => None,
            Purpose::Plan(_, applied) => applied.take().map(|it| it.map(Box::new).map(Applied::Plan)),
            Purpose::Changes(_, applied) => applied.take().map(|it| it.map(Applied::Rejection)),
            Purpose::AwaitingChanges(changes) => {
                match changes.take() {
                    Some(Ok(changes)) => {
                        let purpose = Purpose::Changes(changes.checkpoint, Remote::default());
                        *self = Self::new(changes.title.clone(), purpose, Sheet::of_changes(&changes));
                    }
                    Some(Err(failure)) => {
                        cx.flash(failure.message);
                        return Outcome::Closed;
                    }
                    None => {}
                }
                None
            }
        };
        let Some(applied) = applied else { return Outcome::Used };
        cx.actions.extend([Action::Applied(applied), Action::Changed]);
        Outcome::Closed
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        canvas.clear(area);
        let (head, body) = split_top(area, 2);
        let is_busy = self.is_applying() || matches!(self.purpose, Purpose::AwaitingChanges(_));
        let title = row(STRONG, "Review: ").then(STRONG, &self.title);
        let title = canvas.signed(if is_busy { Status::Working } else { Status::Waiting }, title);
        canvas.row(head, &title.against(self.tally(), head.width.into()));
        self.pager.draw(canvas, body);
    }

    fn hints(&self) -> Vec<Binding> {
        let enter = match self.purpose {
            Purpose::Changes(..) if self.sheet.hunks() == 0 => hint("enter", "done"),
            Purpose::Changes(..) => hint("enter", "undo the unticked"),
            _ => hint("enter", "apply"),
        };
        let (back, code) = (hint("esc", "back"), hint("o", "code"));
        match self.sheet.hunks() + self.sheet.sites() {
            0 => vec![enter, back, hint("←→", "step"), code],
            _ => vec![
                hint("y n", "take, leave"),
                enter,
                back,
                hint("←→", "step"),
                code,
                hint("space", "tick"),
                hint("f", "whole file"),
            ],
        }
    }
}
