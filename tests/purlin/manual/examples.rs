//! A page's `console` blocks are one session in a copy of docs/example. `…` stands for any text.

use std::process::Command;

use super::{entries, pages, read};
use crate::sandbox::{Finished, Sandbox};

fn fits(expected: &str, output: &str) -> bool {
    let expected = expected.replace("\n…", "…").replace("…\n", "…");
    let Some((first, rest)) = expected.split_once('…') else { return expected == output };
    let (middle, last) = rest.rsplit_once('…').unwrap_or(("", rest));
    let between = output.strip_prefix(first).and_then(|it| it.strip_suffix(last));
    between.and_then(|it| middle.split('…').try_fold(it, |it, part| Some(it.split_once(part)?.1))).is_some()
}

fn run(sandbox: &Sandbox, line: &str) -> String {
    let (purlin, mut shell) = (sandbox.command(), Command::new("sh"));
    let variables = purlin.get_envs().filter_map(|(name, value)| Some((name, value?)));
    shell.current_dir(sandbox.root()).env_clear().envs(variables).env("PURLIN", purlin.get_program());
    shell.args(["-c", &format!(r#"purlin() {{ "$PURLIN" "$@"; }}; exec 2>&1; {line}"#)]);
    Finished::from(shell.output().unwrap()).stdout
}

#[test]
fn every_session_goes_as_it_is_printed() {
    let mut commands = 0;
    for (path, page) in pages().iter().filter(|(_, page)| page.contains("```console")) {
        let sandbox = Sandbox::new(&[]);
        for file in entries("docs/example") {
            sandbox.write(file.file_name().unwrap().to_str().unwrap(), read(&file));
        }
        sandbox.commit();
        let blocks = page.split("```console").skip(1).map(|it| it.split_once("\n```").unwrap().0);
        for step in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
            let output = run(&sandbox, line);
            assert!(fits(expected, output.trim_end()), "{}: `{line}` printed:\n{output}", path.display());
            commands += 1;
        }
    }
    assert!(commands > 10, "the sessions were not found");
}

#[test]
fn only_an_ellipsis_stands_for_other_text() {
    assert!(fits("a\n…\nc…e", "a\nb\nc d e"));
    assert!(!fits("a\n…\nc", "a\nb") && !fits("a", "a\nb") && !fits("…b…a…", "a b"));
}
