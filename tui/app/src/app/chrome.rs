//! What surrounds every view: the header, the rail, the hints and the status bar.

use ratatui::layout::{Margin, Rect};

use super::{App, CHAT, rail};
use crate::canvas::{Canvas, split_bottom, split_top};
use crate::pane::{Binding, Mode, Standing, hint};
use crate::text::words::{cost, rounded};
use crate::text::{Row, row, rows};
use crate::tokens::{ACCENT, ALARM, DOUBTFUL, FAINT, MARGIN, PLAIN, RULE, STRONG, Status, WIDE};

/// Below this nothing useful fits.
const SMALLEST: (u16, u16) = (30, 8);
/// What a rule keeps for itself beside its label.
const RULE_ENDS: usize = 4;
const TAB_GAP: usize = 3;

impl App {
    pub(super) fn draw_on(&mut self, canvas: &mut Canvas, screen: Rect) {
        if screen.width < SMALLEST.0 || screen.height < SMALLEST.1 {
            return canvas.paragraph(screen, [row(FAINT, "The terminal is too small.")]);
        }
        let (area, is_wide) = (screen.inner(Margin::new(MARGIN, 0)), screen.width >= WIDE);
        let (header, area) = split_top(area, 2);
        let (body, footer) = split_bottom(area, 2);
        self.draw_header(canvas, header, is_wide);
        let (body, short_flash) = self.draw_long_flash(canvas, body);

        let view = &mut self.views[self.shown];
        let rail_width = (screen.width / 4).clamp(28, 44);
        let [main, side] =
            if is_wide { canvas.divide(body, body.width - rail_width - 3) } else { [body, Rect::ZERO] };
        canvas.is_held_up = self.shown == CHAT && self.cx.standing.status == Status::Waiting;
        view.draw(canvas, main);
        self.rail = view.rail(canvas);
        canvas.is_held_up = false;
        rail::draw(canvas, side, &self.rail);
        self.overlays.iter_mut().for_each(|overlay| overlay.draw(canvas, body));

        let (hints, status) = split_top(footer, 1);
        let label = short_flash.unwrap_or_else(|| self.hints(usize::from(hints.width) - RULE_ENDS));
        canvas.rule(hints, label);
        let bar = self.status_bar(canvas, status.width.into());
        canvas.row(status, &bar);
    }

    /// Returns what it leaves of `body`, and the message itself if that fits where the hints are.
    fn draw_long_flash(&self, canvas: &mut Canvas, body: Rect) -> (Rect, Option<Row>) {
        let (message, columns) =
            (rows(DOUBTFUL, self.cx.flash.as_deref().unwrap_or_default()), usize::from(body.width));
        if message.len() <= 1 && message.iter().all(|line| line.width() + RULE_ENDS <= columns) {
            return (body, message.into_iter().next());
        }
        let lines: Vec<_> = message.iter().flat_map(|line| line.wrapped(columns)).collect();
        let (body, place) = split_bottom(body, lines.len() + 1);
        let (rule, place) = split_top(place, 1);
        canvas.rule(rule, Row::default());
        canvas.rows(place, lines);
        (body, None)
    }

    fn draw_header(&self, canvas: &mut Canvas, area: Rect, is_wide: bool) {
        let (mut tabs, mut rule) = (Row::default(), Row::default());
        if is_wide {
            (tabs, rule) = (row(ACCENT.bold(), "purlin    "), row(RULE, "─".repeat(10)));
        }
        let columns = usize::from(area.width);
        let titles: usize = self.views.iter().map(|view| "1 ".len() + view.title().len() + TAB_GAP).sum();
        let has_room = titles - TAB_GAP <= columns;
        let gap = if has_room { TAB_GAP } else { 1 };
        for (index, view) in self.views.iter().enumerate() {
            if index > 0 {
                tabs.push(PLAIN, " ".repeat(gap));
                rule.push(RULE, "─".repeat(gap));
            }
            let (is_shown, start) = (index == self.shown, tabs.width());
            tabs.push(if is_shown { ACCENT } else { FAINT }, (index + 1).to_string());
            if is_shown || has_room {
                tabs.push(if is_shown { STRONG } else { FAINT }, format!(" {}", view.title()));
            }
            let (ink, line) = if is_shown { (ACCENT, "━") } else { (RULE, "─") };
            rule.push(ink, line.repeat(tabs.width() - start));
        }
        let branch = self.cx.standing.branch.as_deref().filter(|_| is_wide).unwrap_or_default();
        let place = row(if is_wide { PLAIN } else { FAINT }, &self.project).aside(branch);
        let rest = "─".repeat(columns.saturating_sub(rule.width()));
        canvas.rows(
            area,
            [
                tabs.clone().against(place.clipped(columns.saturating_sub(tabs.width() + 2)), columns),
                rule.then(RULE, rest),
            ],
        );
    }

    /// As many as fit. The way to all the others is never left out.
    fn hints(&self, columns: usize) -> Row {
        let view = &self.views[self.shown];
        let (hints, last) = match self.overlays.last() {
            Some(overlay) => (overlay.hints(), None),
            None => (view.hints(), Some(hint(if view.is_typing() { "f1" } else { "?" }, "keys"))),
        };
        let add = |line: Row, Binding { keys, does, .. }: Binding| {
            let gap = if line.is_empty() { "" } else { " · " };
            line.then(RULE, gap).then(PLAIN, keys).then(FAINT, format!(" {does}"))
        };
        let mut line = Row::default();
        for binding in hints {
            let longer = add(line.clone(), binding);
            if last.into_iter().fold(longer.clone(), add).width() > columns {
                break;
            }
            line = longer;
        }
        last.into_iter().fold(line, add)
    }

    fn status_bar(&self, canvas: &mut Canvas, columns: usize) -> Row {
        let Standing { status, doing, since, usage, model, modes, .. } = &self.cx.standing;
        let mut state = row(if *status == Status::Waiting { DOUBTFUL } else { PLAIN }, doing);
        match (status, since) {
            (Status::Waiting, _) if self.shown != CHAT && self.overlays.is_empty() => {
                state.push(FAINT, " in 1 Chat")
            }
            (Status::Working, Some(since)) => {
                state.push(FAINT, format!(" {}s", canvas.now.saturating_sub(*since).as_secs()))
            }
            _ => {}
        }
        let mut left = canvas.signed(*status, state);
        for mode in modes {
            let (ink, name) = match mode {
                Mode::Plan => (ACCENT, "plan mode"),
                Mode::Yes => (DOUBTFUL, "allowing all"),
                Mode::Overdrive => (ALARM, " OVERDRIVE "),
                Mode::ShowsSecrets => (ALARM, " REDACTION OFF "),
            };
            left = left.then(PLAIN, "  ").then(ink, name);
        }
        let paid = format!("{} · ", cost(if usage.model_calls == 0 { Some(0.0) } else { usage.cost_usd }));
        let spent =
            format!("{} in · {} out · {paid}", rounded(usage.input_tokens), rounded(usage.output_tokens));
        let model = model.as_deref().unwrap_or("…");
        let room = columns.saturating_sub(left.width() + 2);
        // A server's address is the least of what a spec says. The tokens give way next.
        let short = model.rsplit('#').next().unwrap_or(model);
        let fuller = [model, short].map(|model| row(FAINT, &spent).then(PLAIN, model));
        let right = fuller
            .into_iter()
            .find(|it| it.width() <= room)
            .unwrap_or_else(|| row(FAINT, paid).then(PLAIN, short));
        left.padded(columns.saturating_sub(right.width().min(room))).and(right.clipped(room))
    }
}
