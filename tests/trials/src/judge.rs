//! Decides whether a task is done, by its compilers and hidden tests alone.

use std::fs::File;
use std::time::Duration;

use purlin_config::Environment;

use crate::Result;
use crate::limit::run_within;
use crate::project::{self, Project};
use crate::task::Task;

/// For each command. It leaves Go the time to compile its standard library, on a first run.
const TIME_LIMIT: Duration = Duration::from_secs(120);

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed { output: String },
}

pub fn judge(task: &Task, project: &Project, environment: &Environment) -> Result<Verdict> {
    project.lay(&task.hidden)?;
    for words in &task.judge {
        let (program, arguments) = words.split_first().ok_or("a judge's command is empty")?;
        let log_path = project.beside("judge.log");
        let log = File::create(&log_path)?;
        let mut command = project.command(program, environment.for_children());
        command.args(arguments).stdout(log.try_clone()?).stderr(log);
        let ending = run_within(TIME_LIMIT, &mut command);
        let output = match ending.map_err(|error| format!("cannot run {program}: {error}"))? {
            Some(status) if status.success() => continue,
            Some(_) => project::read(&log_path)?,
            None => format!("{program} did not end within {} s", TIME_LIMIT.as_secs()),
        };
        return Ok(Verdict::Failed { output });
    }
    Ok(Verdict::Passed)
}

/// Why the task's judge cannot tell work from none, if it cannot.
pub fn flaw(task: &Task, environment: &Environment) -> Result<Option<String>> {
    if judge(task, &Project::create(&task.files, environment)?, environment)? == Verdict::Passed {
        return Ok(Some("the untouched project passes".to_owned()));
    }
    let solved = Project::create(&task.files, environment)?;
    for replacement in &task.solution {
        if !solved.replace(replacement)? {
            return Ok(Some(format!(
                "{} has no {:?} to replace",
                replacement.path.display(),
                replacement.old
            )));
        }
    }
    Ok(match judge(task, &solved, environment)? {
        Verdict::Passed => None,
        Verdict::Failed { output } => Some(format!("the solution fails\n{output}")),
    })
}

#[cfg(test)]
#[cfg(unix)]
pub mod tests {
    use super::*;
    use crate::task::tests::example;

    pub fn environment_with_a_key() -> Environment {
        let path = std::env::var("PATH").unwrap();
        Environment::from_pairs([("PATH", path.as_str()), ("OPENAI_API_KEY", "made-up")])
    }

    fn flaw_after(change: impl FnOnce(&mut Task)) -> Option<String> {
        let mut task = example();
        change(&mut task);
        flaw(&task, &environment_with_a_key()).unwrap()
    }

    #[test]
    fn a_sound_task_has_no_flaw() {
        assert_eq!(flaw_after(|_| ()), None);
    }

    #[test]
    fn a_judge_that_passes_anything_is_a_flaw() {
        assert_eq!(flaw_after(|task| task.hidden.clear()).unwrap(), "the untouched project passes");
    }

    #[test]
    fn a_wrong_or_stale_solution_is_a_flaw() {
        assert_eq!(
            flaw_after(|task| task.solution[0].new = "43".to_owned()).unwrap(),
            "the solution fails\n"
        );
        let stale = flaw_after(|task| task.solution[0].old = "40".to_owned());
        assert_eq!(stale.unwrap(), r#"answer has no "40" to replace"#);
    }

    #[test]
    fn the_judge_gets_no_provider_key() {
        let has_no_key = ["sh", "-c", r#"test -z "$OPENAI_API_KEY""#].map(str::to_owned).to_vec();
        assert_eq!(flaw_after(|task| task.judge.push(has_no_key)), None);
    }
}
