//! A progress bar on standard error. The server reports only work that lasts long enough to need one.

use std::time::Duration;

use indicatif::{DecimalBytes, ProgressBar, ProgressFinish, ProgressStyle};
use purlin_protocol::lsp_types::{ProgressParams, ProgressParamsValue, WorkDoneProgress};

use crate::console::plain_line;

const TICK: Duration = Duration::from_millis(100);
const TEMPLATE: &str = "{spinner} {prefix} [{bar:24}] {wide_msg}";

/// Draws nothing unless standard error is a terminal.
#[derive(Default)]
pub struct Progress {
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn update(&mut self, params: ProgressParams) {
        let ProgressParamsValue::WorkDone(progress) = params.value;
        match progress {
            WorkDoneProgress::Begin(begin) => {
                self.begin(&begin.title);
                self.advance(begin.percentage, begin.message);
            }
            WorkDoneProgress::Report(report) => self.advance(report.percentage, report.message),
            WorkDoneProgress::End(_) => self.clear(),
        }
    }

    pub fn download(&mut self, model: &str, done: u64, total: u64) {
        if self.bar.is_none() {
            self.begin(model);
        }
        let percentage = done.saturating_mul(100).checked_div(total).map(|it| it as u32);
        self.advance(percentage, Some(format!("{} of {}", DecimalBytes(done), DecimalBytes(total))));
    }

    fn begin(&mut self, title: &str) {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is well formed");
        let bar = ProgressBar::new(100)
            .with_style(style.progress_chars("=> "))
            .with_prefix(plain_line(title))
            .with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(TICK);
        self.bar = Some(bar);
    }

    fn advance(&self, percentage: Option<u32>, message: Option<String>) {
        let Some(bar) = &self.bar else { return };
        if let Some(percentage) = percentage {
            bar.set_position(percentage.into());
        }
        if let Some(message) = message {
            bar.set_message(plain_line(&message));
        }
    }

    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}
