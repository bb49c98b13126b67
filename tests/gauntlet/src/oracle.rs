//! Talking to an oracle: a line of JSON each way. Answers are kept on disk, and the oracle is started
//! only for a question that it has never been asked.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::{fmt, fs};

use purlin_text::FileChange;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::Result;
use crate::scratch::Scratch;

/// Where a name starts. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Token {
    pub path: String,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.path, self.line, self.column)
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    #[serde(flatten)]
    pub token: Token,
    pub name: String,
    pub kind: String,
}

#[derive(Deserialize)]
pub struct Survey {
    pub files: BTreeSet<String>,
    pub declarations: Vec<Declaration>,
}

#[derive(Deserialize)]
pub struct Family {
    pub tokens: BTreeSet<Token>,
    #[serde(default)]
    pub apart: Vec<TokenApart>,
    pub refusal: Option<String>,
}

/// A token on which the tool has no opinion worth comparing.
#[derive(Deserialize)]
pub struct TokenApart {
    #[serde(flatten)]
    pub token: Token,
    pub rule: String,
}

#[derive(Deserialize)]
struct Check {
    errors: Vec<String>,
}

#[derive(Serialize)]
#[serde(tag = "ask", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Question<'a> {
    Survey,
    Family {
        #[serde(flatten)]
        declaration: &'a Declaration,
        new_name: &'a str,
    },
    Check {
        changed: BTreeSet<&'a str>,
    },
}

pub struct Oracle<'s> {
    scratch: &'s Scratch,
    process: Option<Child>,
}

impl<'s> Oracle<'s> {
    pub fn new(scratch: &'s Scratch) -> Self {
        Self { scratch, process: None }
    }

    pub fn survey(&mut self) -> Result<Survey> {
        self.ask(&Question::Survey, &[])
    }

    pub fn family(&mut self, declaration: &Declaration, new_name: &str) -> Result<Family> {
        self.ask(&Question::Family { declaration, new_name }, &[])
    }

    /// What the compiler says of the project with these changes made.
    pub fn errors(&mut self, changes: &[FileChange]) -> Result<Vec<String>> {
        let changed = changes.iter().flat_map(|it| [it.path.as_str(), it.destination().as_str()]).collect();
        Ok(self.ask::<Check>(&Question::Check { changed }, changes)?.errors)
    }

    fn ask<T: DeserializeOwned>(&mut self, question: &Question<'_>, changes: &[FileChange]) -> Result<T> {
        let scratch = self.scratch;
        let question = serde_json::to_string(question)?;
        let mut key = Xxh3::new();
        key.update(question.as_bytes());
        changes.iter().for_each(|change| key.update(change.after.text().as_bytes()));
        let kept = scratch.answers.join(format!("{:032x}.json", key.digest128()));
        if let Some(answer) = fs::read(&kept).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(answer);
        }
        let line = match changes {
            [] => self.exchange(&question)?,
            _ => scratch.with_changes(changes, || self.exchange(&question))?,
        };
        let answer = serde_json::from_str(&line)
            .map_err(|error| format!("the oracle's answer to {question} makes no sense: {error}"))?;
        fs::write(kept, line)?;
        Ok(answer)
    }

    fn exchange(&mut self, question: &str) -> Result<String> {
        let process = match &mut self.process {
            Some(process) => process,
            idle => idle.insert(start(self.scratch)?),
        };
        let (input, output) = process.stdin.as_mut().zip(process.stdout.as_mut()).ok_or("no pipes")?;
        let mut answer = String::new();
        match writeln!(input, "{question}").and_then(|()| BufReader::new(output).read_line(&mut answer)) {
            Ok(1..) => Ok(answer),
            _ => Err(format!("the oracle ended without answering {question}").into()),
        }
    }
}

impl Drop for Oracle<'_> {
    fn drop(&mut self) {
        // Waiting closes the oracle's input, which tells it to end.
        if let Some(Err(error)) = self.process.as_mut().map(Child::wait) {
            eprintln!("warning: cannot wait for the oracle: {error}");
        }
    }
}

fn start(scratch: &Scratch) -> Result<Child> {
    let setup = &scratch.setup;
    let (program, arguments) = setup.oracle.split_first().ok_or("`prepare` named no oracle")?;
    let mut command = Command::new(program);
    command.args(arguments).envs(&setup.variables).current_dir(&setup.root);
    let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    Ok(process.map_err(|error| format!("cannot start {program}: {error}"))?)
}
