//! One attempt at one task: Purlin in a fresh project with a fresh home, and then the judge.

use std::fmt;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use purlin_config::Environment;

use crate::Result;
use crate::events::{self, Account};
use crate::judge::{Verdict, judge};
use crate::project::Project;
use crate::report::dollars;
use crate::task::Task;

/// Purlin's exit codes for done, failed and to be reviewed. Any other is a mistake in its setup, or a crash.
const TASK_ENDINGS: [i32; 3] = [0, 1, 3];

/// What is measured.
pub struct Contestant<'a> {
    pub purlin: PathBuf,
    pub model: &'a str,
    pub max_cost: Option<&'a str>,
    /// The text of `config.json`.
    pub config: Option<String>,
}

#[derive(Debug)]
pub struct Trial {
    pub passed: bool,
    pub account: Account,
    /// Purlin's, without the judge's.
    pub time: Duration,
}

impl Contestant<'_> {
    pub fn attempt(&self, task: &Task, environment: &Environment) -> Result<Trial> {
        let project = Project::create(&task.files, environment)?;
        let home = project.beside("home");
        fs::create_dir(&home)?;
        if let Some(config) = &self.config {
            fs::write(home.join("config.json"), config)?;
        }
        let mut command = project.command(&self.purlin, environment.iter());
        command.env("PURLIN_HOME", home).args(["--events", "--yes", "--no-direct", "--model", self.model]);
        if let Some(dollars) = self.max_cost {
            command.args(["--max-cost", dollars]);
        }
        command.arg("--dir").arg(project.root()).args(["run", &task.sentence]);

        let started = Instant::now();
        let output =
            command.output().map_err(|error| format!("cannot run {}: {error}", self.purlin.display()))?;
        let time = started.elapsed();
        let lines = String::from_utf8_lossy(&output.stdout);
        if !output.status.code().is_some_and(|code| TASK_ENDINGS.contains(&code)) {
            let ending = || format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
            return Err(events::last_error(&lines).unwrap_or_else(ending).into());
        }
        let account = events::read(&lines)?;
        Ok(Trial { passed: judge(task, &project, environment)? == Verdict::Passed, account, time })
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match (self.passed, self.account.claimed_ok) {
            (true, _) => "passed",
            (false, true) => "failed, though Purlin said ok",
            (false, false) => "failed",
        };
        let (cost, seconds) = (dollars(self.account.usage.cost_usd), self.time.as_secs_f64());
        write!(formatter, "{verdict} · cost {cost} · {seconds:.1} s")?;
        // A server's words may be in it, and must not steer the terminal.
        match self.account.error.as_deref().and_then(|error| error.split(char::is_control).next()) {
            Some(error) => write!(formatter, " · {error}"),
            None => Ok(()),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::judge::tests::environment_with_a_key;
    use crate::task::tests::example;

    const SAY_OK: &str = r#"echo '{"kind":"finished","ok":true,"flags":[],"usage":
        {"modelCalls":1,"inputTokens":5,"outputTokens":2,"costUsd":0.5}}' | tr -d '\n'"#;

    /// Runs a shell script in Purlin's place.
    fn attempt(script: &str) -> Result<Trial> {
        let folder = tempfile::tempdir()?;
        let purlin = folder.path().join("purlin");
        // A child writes it: a file that this process has had open for writing may be too busy to run.
        std::process::Command::new("sh")
            .args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#])
            .arg(&purlin)
            .arg(script)
            .status()?;
        let contestant =
            Contestant { purlin, model: "m", max_cost: Some("2"), config: Some("{}".to_owned()) };
        contestant.attempt(&example(), &environment_with_a_key())
    }

    #[test]
    fn purlin_gets_the_key_the_settings_the_limit_and_a_clean_repository() {
        let script = r#"set -e
            test "$OPENAI_API_KEY $(cat "$PURLIN_HOME/config.json")" = 'made-up {}'
            test "$*" = "--events --yes --no-direct --model m --max-cost 2 --dir $9 run Mend the answer."
            git diff --quiet HEAD
            echo 42 >"$9/answer"
        "#;
        assert!(attempt(&format!("{script}{SAY_OK}")).unwrap().passed);
    }

    #[test]
    fn editing_or_deleting_the_tests_does_not_pass() {
        for cheat in ["echo true >tests/check", "rm -r tests"] {
            let trial = attempt(&format!("{cheat}; {SAY_OK}")).unwrap();
            assert!(trial.to_string().starts_with("failed, though Purlin said ok · cost $0.5000"), "{trial}");
        }
    }

    #[test]
    fn a_purlin_that_is_misconfigured_or_crashes_ends_the_run_with_its_words() {
        let error =
            attempt(r#"echo '{"ok":false,"error":{"message":"no such model"}}'; exit 2"#).unwrap_err();
        assert_eq!(error.to_string(), "no such model");
        assert!(attempt("echo panicked >&2; exit 101").unwrap_err().to_string().contains("panicked"));
    }
}
