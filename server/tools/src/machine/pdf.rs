//! A PDF's text, by way of Poppler.

use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Access, Context, Effect, Family, Tool, ToolError, child};

const PROGRAM: &str = "pdftotext";
const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_PAGES: u32 = 50;
const ANSWER_BYTES: usize = 30_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PdfText {
    /// Relative to the project's root.
    path: String,
    /// The first page to read, counted from 1.
    page: Option<NonZeroU32>,
}

impl Tool for PdfText {
    const NAME: &'static str = "pdf_text";
    const DESCRIPTION: &'static str = "Read the text of a PDF file, some pages at a time.";
    const FAMILY: Family = Family::Search;
    const ACCESS: Access = Access::Read;
    const PROGRAMS: &'static [&'static str] = &[PROGRAM];

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let first = self.page.map_or(1, NonZeroU32::get);
        let file = context.root.join(&context.confine(&self.path)?);
        if !file.is_file() {
            return Err(ToolError::Failed(format!("{} is not a file", self.path)));
        }
        let mut command = child::command(PROGRAM, context.root.path(), context.environment());
        // One page more than is given tells whether there is more.
        let [from, to] = [first, first.saturating_add(MAX_PAGES)].map(|page| page.to_string());
        command.args(["-layout", "-enc", "UTF-8", "-f", &from, "-l", &to]).arg(file).arg("-");
        Ok(Effect::act([], async move {
            child::output(command, TIME_LIMIT)
                .await
                .map(|text| pages(&text, first))
                .map_err(ToolError::Failed)
        }))
    }
}

fn pages(text: &str, first: u32) -> String {
    let mut answer = String::new();
    for (page, number) in text.split_terminator('\u{c}').zip(first..=u32::MAX) {
        if number > first && (number - first == MAX_PAGES || answer.len() + page.len() > ANSWER_BYTES) {
            return format!("{answer}[there is more; read on with page {number}]");
        }
        answer += &match page.trim_end() {
            "" => format!("[page {number} has no text; it may be a picture]\n"),
            page => format!("[page {number}]\n{page}\n"),
        };
    }
    answer
}
