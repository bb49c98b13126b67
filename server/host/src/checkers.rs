//! The languages' own servers, started when a task first edits one of their files.

mod client;
mod connection;
mod inquiries;
mod views;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use client::Checker;
pub(crate) use client::QUIET_PERIOD;
use purlin_config::{Environment, LanguageServer};
use purlin_text::RelPath;
use purlin_workspace::Workspace;
use serde_json::{Value, json};
use tokio::sync::Mutex;
pub(crate) use views::fault;

/// What LSP calls a language, and the endings of its files' names.
const LANGUAGES: [(&str, &[&str]); 12] = [
    ("go", &["go"]),
    ("python", &["py", "pyi"]),
    ("rust", &["rs"]),
    ("typescript", &["ts", "mts", "cts"]),
    ("typescriptreact", &["tsx"]),
    ("javascript", &["js", "mjs", "cjs"]),
    ("javascriptreact", &["jsx"]),
    ("java", &["java"]),
    ("c", &["c"]),
    ("cpp", &["cc", "cpp", "cxx", "c++", "h", "hh", "hpp", "hxx", "h++", "inl", "ipp", "tpp", "tcc"]),
    ("csharp", &["cs"]),
    ("php", &["php", "phtml"]),
];

/// In order of preference: a program, its arguments, and its languages.
const KNOWN: [(&str, &[&str], &[&str]); 10] = [
    ("gopls", &[], &["go"]),
    (
        "typescript-language-server",
        &["--stdio"],
        &["typescript", "typescriptreact", "javascript", "javascriptreact"],
    ),
    ("pyright-langserver", &["--stdio"], &["python"]),
    ("pylsp", &[], &["python"]),
    ("rust-analyzer", &[], &["rust"]),
    // Its index would be written into the project.
    ("clangd", &["--background-index=false"], &["c", "cpp"]),
    ("csharp-ls", &[], &["csharp"]),
    ("OmniSharp", &["--languageserver"], &["csharp"]),
    ("intelephense", &["--stdio"], &["php"]),
    ("phpactor", &["language-server"], &["php"]),
];

#[derive(Clone, PartialEq, Eq, Hash)]
struct Launch {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Launch {
    fn name(&self) -> &str {
        name_of(&self.program)
    }

    /// rust-analyzer would otherwise run the project's build scripts and macros, which nobody has allowed.
    fn options(&self) -> Value {
        match self.name() {
            "gopls" => json!({"diagnosticsDelay": "0s"}),
            "rust-analyzer" => {
                let off = json!({"enable": false});
                json!({"checkOnSave": false, "cargo": {"buildScripts": off}, "procMacro": off})
            }
            _ => Value::Null,
        }
    }
}

fn name_of(program: &Path) -> &str {
    program.file_stem().and_then(|name| name.to_str()).unwrap_or_default()
}

fn language_of(path: &RelPath) -> Option<&'static str> {
    let ending = path.extension()?;
    LANGUAGES.iter().find(|(_, endings)| endings.contains(&ending)).map(|(language, _)| *language)
}

/// A running server, or why it is not. One that has failed is not tried again.
type Started = Result<Arc<Checker>, String>;

pub(crate) struct Checkers {
    workspace: Arc<Workspace>,
    environment: Environment,
    started: Mutex<HashMap<Launch, Started>>,
}

impl Checkers {
    pub(crate) fn new(workspace: Arc<Workspace>, environment: Environment) -> Self {
        Self { workspace, environment, started: Mutex::default() }
    }

    /// `None` if no server is installed for the file.
    async fn for_file(&self, setting: &LanguageServer, path: &RelPath) -> Option<Started> {
        let launch = self.launch_for(setting, language_of(path)?)?;
        let mut started = self.started.lock().await;
        if !started.contains_key(&launch) {
            let checker = Checker::start(&launch, self.workspace.clone(), &self.environment).await;
            started.insert(launch.clone(), checker.map(Arc::new));
        }
        started.get(&launch).cloned()
    }

    /// For each of the project's languages that a server should check: its name, or else what to install.
    pub(crate) fn survey(&self, setting: &LanguageServer) -> Vec<(&'static str, Result<String, String>)> {
        let languages: BTreeSet<_> =
            self.workspace.snapshot().paths().iter().filter_map(language_of).collect();
        let server = |language| match self.launch_for(setting, language) {
            Some(Launch { program, .. }) => {
                let name = program.display().to_string();
                let is_there = self.workspace.root().path().join(&program).is_file()
                    || self.environment.program(&name).is_some();
                Some(if is_there { Ok(name) } else { Err(format!("{name}, or correct `lsp.command`")) })
            }
            None if *setting == LanguageServer::Disabled => None,
            None => {
                KNOWN.iter().find(|(_, _, served)| served.contains(&language)).map(|it| Err(it.0.to_owned()))
            }
        };
        languages.into_iter().filter_map(|language| Some((language, server(language)?))).collect()
    }

    /// A configured program that we know serves its own languages. Any other serves all.
    fn launch_for(&self, setting: &LanguageServer, language: &str) -> Option<Launch> {
        let serves = |languages: &[&str]| languages.contains(&language);
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        match setting {
            LanguageServer::Disabled => return None,
            LanguageServer::Installed => {}
            LanguageServer::Command(words) => {
                let (program, arguments) = words.split_first()?;
                let known = KNOWN.iter().find(|(name, ..)| *name == name_of(Path::new(program)));
                if known.is_none_or(|(_, _, languages)| serves(languages)) {
                    let usual = known.filter(|_| arguments.is_empty()).map(|(_, usual, _)| owned(usual));
                    return Some(Launch {
                        program: program.into(),
                        arguments: usual.unwrap_or(arguments.to_vec()),
                    });
                }
            }
        }
        let mut suitable = KNOWN.iter().filter(|(_, _, languages)| serves(languages));
        suitable.find_map(|(name, arguments, _)| {
            Some(Launch { program: self.environment.program(name)?, arguments: owned(arguments) })
        })
    }
}
