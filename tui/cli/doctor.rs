//! `purlin doctor`.

use purlin_app::text::{Row, row};
use purlin_app::tokens::{BAD, DOUBTFUL, GOOD, PLAIN, STRONG};
use purlin_protocol::doctor::{DoctorReport, Health};
use purlin_protocol::failure::{Failure, refused};
use purlin_protocol::methods;
use purlin_protocol::params::NoParams;

use crate::client::Client;
use crate::ending::{Envelope, Exit};
use crate::render;

pub async fn run(client: &mut Client<'_>) -> Result<Exit, Failure> {
    let report = client.call::<methods::Doctor>(NoParams {}).await?;
    let failure = report.checks.iter().find(|it| it.health == Health::Broken).map(|it| refused(&it.message));
    if client.console.is_json() {
        client.console.print_json(&Envelope::new(&report, failure.as_ref()));
    } else {
        client.console.print(&render::page(&page(&report)));
    }
    Ok(if failure.is_some() { Exit::Failed } else { Exit::Done })
}

/// The report's own text, in colour.
fn page(report: &DoctorReport) -> Vec<Row> {
    let paint = |line: &str| {
        let signs = [("  ok", GOOD), ("  warning", DOUBTFUL), ("  broken", BAD.bold())];
        let signed = signs
            .into_iter()
            .find_map(|(sign, ink)| Some(row(ink, sign).then(PLAIN, line.strip_prefix(sign)?)));
        signed.unwrap_or_else(|| row(if line.starts_with(' ') { PLAIN } else { STRONG }, line))
    };
    report.text.lines().map(paint).collect()
}
