//! The code that bears on a task, cut to a budget.

mod task;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use purlin_graph::{self as graph};
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::findings::{ContextReport, Lead, Relation, Window};
use purlin_text::{Document, RelPath};
pub use task::{clauses, is_change, is_verb_of_change};

use super::Questions;
use crate::reports;

const DEFAULT_BUDGET: u32 = 2000;
const BUDGETS: RangeInclusive<u32> = 100..=8000;
const MAX_TERMS: usize = 32;
/// Tokenizers take three to four bytes of source at a time.
const BYTES_PER_TOKEN: usize = 3;
/// A longer line is generated, and is named but never quoted.
const MAX_QUOTED_LINE: usize = 500;
const EXCERPT_BYTES: usize = 120;
/// Kept back for the closing line.
const NOTE_BYTES: usize = 90;

pub struct ContextRequest<'a> {
    pub task: &'a str,
    /// Names, words or phrases. Without any, they are taken from the task.
    pub terms: &'a [String],
    /// In tokens.
    pub budget: Option<u32>,
    /// Whether to quote the source.
    pub is_change: bool,
}

impl Questions<'_> {
    pub fn context(&self, request: &ContextRequest<'_>) -> Result<ContextReport, Failure> {
        let budget = request.budget.unwrap_or(DEFAULT_BUDGET);
        if !BUDGETS.contains(&budget) || request.terms.len() > MAX_TERMS {
            let (least, most) = BUDGETS.into_inner();
            let message = format!("give a budget of {least} to {most} tokens, and at most {MAX_TERMS} terms");
            return Err(usage(message));
        }
        let terms = if request.terms.is_empty() { task::terms(request.task) } else { request.terms.to_vec() };
        let found = self.graph.leads(&terms).map_err(reports::failure)?;
        let mut page = Page { room: budget as usize * BYTES_PER_TOKEN - NOTE_BYTES, ..Page::default() };
        for lead in &found.leads {
            if let Ok(document) = self.snapshot.read(&lead.path) {
                page.add(lead, document, request.is_change);
            }
        }
        let omitted = found.leads.len() - page.entries.len();
        let text = page.text(omitted);
        Ok(ContextReport {
            symbols: page.entries.iter().map(|(lead, _)| report(lead)).collect(),
            windows: page.windows().map(|(window, _)| window).collect(),
            tokens: text.len().div_ceil(BYTES_PER_TOKEN),
            text,
            omitted,
            coverage: self.coverage(&found.coverage),
        })
    }
}

#[derive(Default)]
struct Page<'a> {
    /// In bytes.
    room: usize,
    entries: Vec<(&'a graph::Lead, String)>,
    quoted: BTreeMap<&'a RelPath, (Arc<Document>, BTreeSet<u32>)>,
}

impl<'a> Page<'a> {
    fn add(&mut self, lead: &'a graph::Lead, document: Arc<Document>, quotes: bool) {
        let is_quoted = quotes && lead.relation != graph::Relation::Callee;
        let entry = entry(lead, (!is_quoted).then_some(&document));
        let has_match = self.entries.iter().any(|(known, _)| lead.of.as_ref() == Some(&known.symbol.name));
        let Some(room) = self.room.checked_sub(entry.len()).filter(|_| lead.of.is_none() || has_match) else {
            return;
        };
        self.room = room;
        self.entries.push((lead, entry));
        if is_quoted {
            self.quote(lead, document);
        }
    }

    /// Quotes from the focus outwards. One symbol may take most of the room that is left, but never all.
    fn quote(&mut self, lead: &'a graph::Lead, document: Arc<Document>) {
        let mut lines: Vec<_> = lead.lines.clone().collect();
        let head = lead.symbol.place.line;
        lines.sort_by_key(|line| if *line == head { 0 } else { line.abs_diff(lead.focus) });
        // The head and the focus may each open a window.
        let mut cost = 2 * (lead.path.as_str().len() + 16);
        let (document, quoted) = self.quoted.entry(&lead.path).or_insert((document, BTreeSet::new()));
        for line in lines {
            let length = numbered(document, line).len();
            if quoted.contains(&line) {
                continue;
            } else if length > MAX_QUOTED_LINE || cost + length > self.room * 2 / 3 {
                break;
            }
            cost += length;
            quoted.insert(line);
        }
        self.room = self.room.saturating_sub(cost);
    }

    fn windows(&self) -> impl Iterator<Item = (Window, &Document)> {
        self.quoted.iter().flat_map(|(path, (document, lines))| {
            let lines = Vec::from_iter(lines.iter().copied());
            let window =
                |run: &[u32]| Window { path: path.to_string(), line: run[0], end_line: run[run.len() - 1] };
            lines.chunk_by(|a, b| a + 1 == *b).map(|run| (window(run), &**document)).collect::<Vec<_>>()
        })
    }

    fn text(&self, omitted: usize) -> String {
        let mut text = String::new();
        let mut listed = BTreeSet::new();
        for (matched, entry) in self.entries.iter().filter(|(lead, _)| lead.of.is_none()) {
            text += entry;
            let is_first = listed.insert(&matched.symbol.name);
            let related = self
                .entries
                .iter()
                .filter(|(it, _)| is_first && it.of.as_ref() == Some(&matched.symbol.name));
            let mut related: Vec<_> = related.collect();
            related.sort_by_key(|(lead, _)| lead.relation);
            text.extend(related.into_iter().map(|(_, entry)| entry.as_str()));
        }
        for (Window { path, line, end_line }, document) in self.windows() {
            text += &format!("\n{path}:{line}-{end_line}\n");
            text.extend((line..=end_line).map(|line| numbered(document, line)));
        }
        if omitted > 0 {
            text += &format!("\n[{omitted} more left out: ask with fewer terms, or with a larger budget]\n");
        }
        text
    }
}

/// One line that names a lead, and shows its focus if it has no window.
fn entry(lead: &graph::Lead, excerpt_of: Option<&Arc<Document>>) -> String {
    let graph::Lead { symbol, path, focus, lines, .. } = lead;
    let excerpt = excerpt_of.and_then(|document| document.line(*focus)).map(str::trim).unwrap_or_default();
    let excerpt = purlin_text::head(excerpt, EXCERPT_BYTES);
    let (label, lines) = match lead.relation {
        graph::Relation::Match => (symbol.kind.as_str(), format!("{}-{}", lines.start(), lines.end())),
        graph::Relation::Caller => ("  used by", focus.to_string()),
        graph::Relation::Callee => ("  calls", focus.to_string()),
        graph::Relation::Test => ("  tested by", focus.to_string()),
    };
    format!("{label} {} {path}:{lines}  {excerpt}", symbol.name).trim_end().to_owned() + "\n"
}

fn numbered(document: &Document, line: u32) -> String {
    format!("{line}\t{}\n", document.line(line).unwrap_or_default())
}

fn report(lead: &graph::Lead) -> Lead {
    let relation = match lead.relation {
        graph::Relation::Match => Relation::Match,
        graph::Relation::Caller => Relation::Caller,
        graph::Relation::Callee => Relation::Callee,
        graph::Relation::Test => Relation::Test,
    };
    Lead { symbol: reports::symbol(&lead.symbol), relation, of: lead.of.clone() }
}
