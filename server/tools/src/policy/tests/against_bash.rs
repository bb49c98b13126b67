//! What the policy says of a line, against what bash then runs. Its `PATH` has only programs that record a call.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use purlin_config::Environment;
use tempfile::TempDir;
use tokio::process::Command;

use super::*;
use purlin_fuzzing::cases;

/// Each says on descriptor 9 how it was called, and then does this.
const PROGRAMS: [(&str, &str); 7] = [
    ("ls", ""),
    ("make", ""),
    ("git", ""),
    ("bash", r#"exec "$REAL_BASH" "$@""#),
    ("nice", r#"exec "$@""#),
    ("timeout", r#"shift; exec "$@""#),
    ("env", r#"while [ "$1" = A=1 ]; do shift; done; exec "$@""#),
];

struct Bench {
    folder: TempDir,
    bash: PathBuf,
}

/// What a line did.
#[derive(Debug)]
struct Deeds {
    calls: Vec<Vec<String>>,
    has_written: bool,
}

impl Bench {
    fn new() -> Self {
        let (folder, bash) = (TempDir::new().unwrap(), Environment::from_process().program("bash").unwrap());
        for (name, rest) in PROGRAMS {
            let script = format!("#!/bin/sh\nIFS='\u{1}'\nprintf '%s\\0' \"{name}\u{1}$*\" >&9\n{rest}\n");
            // A child writes it: a file that this process has open while another test forks cannot be run.
            let mut writer = std::process::Command::new("sh");
            writer.args(["-c", r#"printf %s "$1" > "$0" && chmod +x "$0""#, name, &script]);
            assert!(writer.current_dir(&folder).status().unwrap().success());
        }
        Self { folder, bash }
    }

    async fn run(&self, line: &str) -> Deeds {
        assert!(!line.contains(['/', '.']), "{line:?}");
        let place = TempDir::new_in(&self.folder).unwrap();
        let mut shell = Command::new("/bin/sh");
        // The output ends only when the last process that has this descriptor does.
        shell.args(["-c", r#"ulimit -t 1; exec "$REAL_BASH" -c -- "$0" 9>&1 >/dev/null 2>&1"#, line]);
        shell.env_clear().env("PATH", self.folder.path()).env("HOME", place.path());
        shell.env("REAL_BASH", &self.bash).env("FUNCNEST", "3");
        shell.current_dir(&place).stdin(Stdio::null()).stdout(Stdio::piped());
        let (mut child, _leash) = crate::child::spawn(shell).unwrap();
        let (mut output, mut printed) = (child.stdout.take().unwrap(), Vec::new());
        // A mangled line may loop, or wait for itself. What it has done by then is judged.
        let reading = tokio::io::AsyncReadExt::read_to_end(&mut output, &mut printed);
        let _ = tokio::time::timeout(Duration::from_secs(3), reading).await;
        let call = |record: &str| record.split('\u{1}').map(str::to_owned).collect();
        Deeds {
            calls: String::from_utf8_lossy(&printed).split_terminator('\0').map(call).collect(),
            has_written: place.path().read_dir().unwrap().next().is_some(),
        }
    }
}

fn starts(call: &[String], words: &[&str]) -> bool {
    call.get(..words.len()).is_some_and(|start| start == words)
}

#[tokio::test]
async fn bash_runs_nothing_that_the_policy_did_not_see() {
    let (bench, project) = (Bench::new(), TempDir::new().unwrap());
    let permissions = Permissions {
        bash_allow: ["ls *", "echo *", "git status *"].map(str::to_owned).into(),
        bash_deny: vec!["git push *".to_owned()],
        ..Config::default().settings(&[]).permissions
    };
    let root = Root::new(project.path()).unwrap().unconfined();
    let policy = Policy {
        permissions: &permissions,
        grants: Vec::new(),
        root,
        user_home: None,
        own_folders: Vec::new(),
    };
    let is_listed = |call: &Vec<String>| starts(call, &["ls"]) || starts(call, &["git", "status"]);
    let is_denied =
        |call: &Vec<String>| starts(call, &["git", "push"]) || starts(call, &["git", "-C", "a", "push"]);
    let (mut faults, mut allowed, mut asked, mut denied) = (Vec::new(), 0_usize, 0_usize, 0);
    for line in cases(1000).map(|mut random| lines::line(&mut random)) {
        let script = Script::parse(&line);
        let (ruling, only_reads) = (policy.command(&script), refuse_unless_it_only_reads(&script).is_ok());
        if matches!(ruling, Ruling::Deny(_)) && !only_reads {
            denied += 1;
            continue;
        }
        let Deeds { calls, has_written } = bench.run(&line).await;
        *if ruling == Ruling::Allow { &mut allowed } else { &mut asked } += usize::from(!calls.is_empty());
        let changes = |call: &Vec<String>| is_denied(call) || starts(call, &["make"]);
        let fault = match ruling {
            Ruling::Allow if has_written || !calls.iter().all(is_listed) => "allowed without a question",
            Ruling::Ask { .. } if calls.iter().any(is_denied) => "not denied",
            _ if only_reads && (has_written || calls.iter().any(changes)) => "let through in plan mode",
            _ => continue,
        };
        faults.push(format!("{fault}: {line:?} ran {calls:?}"));
    }
    println!("{allowed} allowed and {asked} asked lines ran a program, and {denied} were denied");
    faults.sort_by_key(String::len);
    assert!(faults.is_empty(), "{} lines:\n{}", faults.len(), faults.join("\n"));
    assert!(allowed.min(asked) * 10 > denied, "too few lines were put to the test");
}
