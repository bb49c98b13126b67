//! The narration of a task: a line or two for each step.

use purlin_app::report;
use purlin_app::text::words::count;
use purlin_app::text::{Row, row};
use purlin_app::tokens::{BAD, FAINT, GOOD, Ink, PLAIN, STRONG};
use purlin_protocol::delegation::HelperStatus;
use purlin_protocol::findings::ImpactReport;
use purlin_protocol::run::{Event, Step, StepStatus};

/// Enough of a command's output to see why it failed.
const OUTPUT_LINES: usize = 20;
const REPORT_LINES: usize = 40;
const FILES_NAMED: usize = 8;

/// Empty for an event that is not narration.
pub fn step(event: &Event) -> Vec<Row> {
    let line = match event {
        Event::Started { model: Some(model) } => row(FAINT, format!("Using {model}")),
        Event::ToolStarted { tool, subject, .. } => row(FAINT, format!("• {tool} {subject}").trim_end()),
        Event::ToolFinished { error: Some(error), .. } => {
            let more = if error.lines().nth(1).is_some() { " …" } else { "" };
            under(BAD, error.lines().next().unwrap_or("failed")).then(FAINT, more)
        }
        Event::Helper { helper } => match (helper.status, helper.detail.as_str()) {
            (HelperStatus::Waiting, _) => return Vec::new(),
            (HelperStatus::Running, "") => {
                under(STRONG, &helper.id).then(PLAIN, format!(" {}", helper.title))
            }
            (HelperStatus::Running, doing) => under(FAINT, format!("{} • {doing}", helper.id)),
            (HelperStatus::Done, _) => under(GOOD, format!("{} done", helper.id)),
            (status, fault) => under(
                BAD,
                format!("{} {status}: {}", helper.id, fault.lines().next().unwrap_or_default())
                    .trim_end_matches(": "),
            ),
        },
        Event::FilesChanged { paths } => {
            let (named, rest) = paths.split_at(paths.len().min(FILES_NAMED));
            let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            under(GOOD, format!("changed {}{more}", named.join(", ")))
        }
        Event::Steps { steps } => {
            let ink = |step: &Step| if step.status == StepStatus::Active { STRONG } else { FAINT };
            return steps.iter().map(|step| under(ink(step), step.to_string())).collect();
        }
        Event::CommandFinished { exit_code, output, .. } => return command_ending(*exit_code, output),
        _ => return Vec::new(),
    };
    vec![line]
}

/// The totals of a report that would push a model's work off the screen, and the command that prints it.
pub fn long_impact(impact: &ImpactReport) -> Option<Vec<Row>> {
    let symbol = &impact.references.symbol;
    // A file's impact is asked for by its path.
    let place = if (symbol.kind.as_str(), symbol.line, symbol.column) == ("module", 1, 1) {
        String::new()
    } else {
        format!(":{}:{}", symbol.line, symbol.column)
    };
    let command = row(FAINT, format!("`purlin impact {}{place}` lists them.", symbol.path));
    (report::impact(impact).len() > REPORT_LINES)
        .then(|| [report::impact_tally(impact), vec![command]].concat())
}

fn under(ink: Ink, text: impl AsRef<str>) -> Row {
    row(PLAIN, "  ").then(ink, text)
}

fn command_ending(exit_code: Option<i32>, output: &str) -> Vec<Row> {
    let hidden = output.lines().count().saturating_sub(OUTPUT_LINES);
    let cut = (hidden > 0).then(|| under(FAINT, format!("({} not shown)", count(hidden, "earlier line"))));
    let status = match exit_code {
        Some(0) => under(GOOD, "exit 0"),
        Some(code) => under(BAD, format!("exit {code}")),
        None => under(BAD, "stopped"),
    };
    cut.into_iter()
        .chain(output.lines().skip(hidden).map(|line| under(PLAIN, line)))
        .chain([status])
        .collect()
}
