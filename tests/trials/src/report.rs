//! The sums of a run, by task, by kind and in all, as a table or as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use crate::measured::Score;
use crate::task::{Kind, Task};
use crate::trial::Trial;

#[derive(Default, Serialize)]
pub struct Report {
    models: BTreeSet<String>,
    tasks: BTreeMap<String, Tally>,
    kinds: BTreeMap<Kind, Tally>,
    total: Tally,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tally {
    passed: u32,
    trials: u32,
    /// Trials that Purlin called ok and the judge failed.
    false_ok: u32,
    model_calls: u64,
    input_tokens: u64,
    output_tokens: u64,
    /// Unknown as soon as one trial's is.
    cost_usd: Option<f64>,
    duration_ms: u128,
}

impl Report {
    pub fn add(&mut self, task: &Task, trial: &Trial) {
        self.models.extend(trial.account.models.iter().cloned());
        self.tasks.entry(task.name.clone()).or_default().add(trial);
        self.kinds.entry(task.kind).or_default().add(trial);
        self.total.add(trial);
    }

    /// `None` if the work was shared among models.
    pub fn score_of_one_model(&self) -> Option<(&str, Score)> {
        let model = self.models.first().filter(|_| self.models.len() == 1)?;
        Some((model, Score { passed: self.total.passed, trials: self.total.trials }))
    }
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            passed: 0,
            trials: 0,
            false_ok: 0,
            model_calls: 0,
            input_tokens: 0,
            output_tokens: 0,
            cost_usd: Some(0.0),
            duration_ms: 0,
        }
    }
}

impl Tally {
    fn add(&mut self, trial: &Trial) {
        let usage = trial.account.usage;
        self.passed += u32::from(trial.passed);
        self.trials += 1;
        self.false_ok += u32::from(trial.account.claimed_ok && !trial.passed);
        self.model_calls += usage.model_calls;
        self.input_tokens = self.input_tokens.saturating_add(usage.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(usage.output_tokens);
        self.cost_usd = self.cost_usd.zip(usage.cost_usd).map(|(sum, cost)| sum + cost);
        self.duration_ms += trial.time.as_millis();
    }

    fn cells(&self) -> [String; 7] {
        [
            format!("{}/{}", self.passed, self.trials),
            self.false_ok.to_string(),
            self.model_calls.to_string(),
            self.input_tokens.to_string(),
            self.output_tokens.to_string(),
            dollars(self.cost_usd),
            format!("{:.1} s", self.duration_ms as f64 / 1000.0),
        ]
    }
}

pub fn dollars(cost: Option<f64>) -> String {
    cost.map_or_else(|| "unknown".to_owned(), |cost| format!("${cost:.4}"))
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = ["Passed", "False ok", "Calls", "Tokens in", "Tokens out", "Cost", "Time"];
        let mut rows = vec![("Task".to_owned(), headings.map(str::to_owned))];
        rows.extend(self.tasks.iter().map(|(name, tally)| (name.clone(), tally.cells())));
        rows.extend(
            self.kinds.iter().map(|(kind, tally)| (format!("All {} tasks", kind.name()), tally.cells())),
        );
        rows.push(("Total".to_owned(), self.total.cells()));

        writeln!(formatter, "{}\n", Vec::from_iter(self.models.iter().cloned()).join(", "))?;
        let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or_default();
        for (label, cells) in rows {
            writeln!(formatter, "{label:<width$}{}", cells.map(|cell| format!(" {cell:>10}")).concat())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::events::{Account, Usage};
    use crate::task::tests::example;

    fn trial(model: &str, passed: bool, cost_usd: Option<f64>) -> Trial {
        let usage = Usage { model_calls: 2, input_tokens: 100, output_tokens: 10, cost_usd };
        let account = Account { models: [model.to_owned()].into(), claimed_ok: true, error: None, usage };
        Trial { passed, account, time: Duration::from_millis(1500) }
    }

    #[test]
    fn trials_add_up_and_one_unknown_cost_makes_its_sums_unknown() {
        let mut report = Report::default();
        report.add(&example(), &trial("m", true, Some(0.25)));
        report.add(&example(), &trial("m", false, Some(0.5)));
        report
            .add(&Task { name: "other".to_owned(), kind: Kind::Graph, ..example() }, &trial("m", true, None));
        let expected = "m

Task                Passed   False ok      Calls  Tokens in Tokens out       Cost       Time
example                1/2          1          4        200         20    $0.7500      3.0 s
other                  1/1          0          2        100         10    unknown      1.5 s
All graph tasks        1/1          0          2        100         10    unknown      1.5 s
All bug tasks          1/2          1          4        200         20    $0.7500      3.0 s
Total                  2/3          1          6        300         30    unknown      4.5 s
";
        assert_eq!(report.to_string(), expected);
        assert!(serde_json::to_string(&report.total).unwrap().contains(r#""costUsd":null"#));
    }

    #[test]
    fn a_score_belongs_to_one_model() {
        let mut report = Report::default();
        report.add(&example(), &trial("a", true, None));
        assert_eq!(report.score_of_one_model(), Some(("a", Score { passed: 1, trials: 1 })));
        report.add(&example(), &trial("b", true, None));
        assert_eq!(report.score_of_one_model(), None);
    }
}
