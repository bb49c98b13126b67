//! Other coding agents that a task can be handed to, and the choice among them.

use std::time::Duration;

use purlin_config::{BridgeSettings, Complexity, Domain, Environment, Settings};
use purlin_protocol::delegation::BridgeEntry;
use purlin_tools::{Invocation, ToolError};

const PROMPT: &str = "{prompt}";
const DEFAULT_SECONDS: u32 = 1800;

const ANTHROPIC: &[&str] = &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];
const USUAL: &[&str] = &["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY"];

/// Each by its program, with what it is, its arguments, the keys that it reads, and the hardest tasks that it gets.
/// The arguments let it edit the project's files with nobody to ask, and make no commit.
#[rustfmt::skip]
const KNOWN: [(&str, &str, &str, &[&str], Complexity); 6] = [
    ("claude", "Claude Code", "-p {prompt} --permission-mode acceptEdits", ANTHROPIC, Complexity::Hard),
    ("codex", "OpenAI Codex", "exec --sandbox workspace-write --skip-git-repo-check {prompt}", &["OPENAI_API_KEY"], Complexity::Hard),
    ("opencode", "OpenCode", "run {prompt}", USUAL, Complexity::Hard),
    ("copilot", "GitHub Copilot", "-p {prompt} --allow-all-tools", &[], Complexity::Hard),
    ("hermes", "Hermes Agent", "chat -q {prompt}", USUAL, Complexity::Hard),
    ("aider", "Aider", "--message {prompt} --yes-always --no-auto-commits --no-dirty-commits --no-gitignore", USUAL, Complexity::Moderate),
];

#[derive(Clone, Debug)]
pub struct Bridge {
    pub name: String,
    pub time_limit: Duration,
    description: String,
    /// Its program and arguments, one of which holds [`PROMPT`].
    words: Vec<String>,
    keys: Vec<String>,
    complexity: Complexity,
    /// Empty for all.
    domains: Vec<Domain>,
}

impl Bridge {
    /// The user's own first, whether installed or not.
    pub fn all(settings: &Settings) -> Vec<Self> {
        let own =
            settings.bridges.keys().map(String::as_str).filter(|name| KNOWN.iter().all(|it| it.0 != *name));
        let named = |name| Self::new(name, settings.bridges.get(name).cloned().unwrap_or_default());
        own.chain(KNOWN.map(|it| it.0)).filter_map(named).collect()
    }

    fn new(name: &str, set: BridgeSettings) -> Option<Self> {
        let known = KNOWN.into_iter().find(|it| it.0 == name);
        let (_, description, arguments, keys, complexity) =
            known.unwrap_or((name, "", PROMPT, &[], Complexity::Hard));
        let mut words = vec![set.command.unwrap_or_else(|| name.to_owned())];
        words.extend(set.args.unwrap_or_else(|| arguments.split(' ').map(str::to_owned).collect()));
        if !words.iter().any(|word| word.contains(PROMPT)) {
            words.push(PROMPT.to_owned());
        }
        (!set.disabled).then(|| Self {
            name: name.to_owned(),
            time_limit: Duration::from_secs(set.timeout.map_or(DEFAULT_SECONDS, u32::from).into()),
            description: set.description.unwrap_or_else(|| description.to_owned()),
            words,
            keys: set.keys.unwrap_or_else(|| keys.iter().map(|key| (*key).to_owned()).collect()),
            complexity: set.complexity.unwrap_or(complexity),
            domains: set.domains.unwrap_or_default(),
        })
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }

    pub fn is_installed(&self, environment: &Environment) -> bool {
        environment.program(self.program()).is_some()
    }

    pub fn entry(&self, environment: &Environment) -> BridgeEntry {
        let (name, description) = (self.name.clone(), self.description.clone());
        BridgeEntry {
            name,
            description,
            runs: self.words.join(" "),
            installed: self.is_installed(environment),
        }
    }

    /// The installed one that suits a task: one that names its domain before one for all, and then the first.
    /// What the graph answers, and what is simple, goes to a bridge only if that names its domain.
    pub fn suited_to(
        domain: Domain,
        complexity: Complexity,
        settings: &Settings,
        environment: &Environment,
    ) -> Option<Self> {
        let is_ours = complexity == Complexity::Simple || matches!(domain, Domain::Graph | Domain::Question);
        let suits = |it: &Self| {
            it.complexity >= complexity
                && (it.domains.contains(&domain) || (it.domains.is_empty() && !is_ours))
        };
        Self::all(settings)
            .into_iter()
            .filter(|it| suits(it) && it.is_installed(environment))
            .min_by_key(|it| it.domains.is_empty())
    }

    /// The user and their rules see it with `task`, and it is run with `prompt`.
    pub fn invocation(
        &self,
        task: &str,
        prompt: &str,
        environment: &Environment,
    ) -> Result<Invocation, ToolError> {
        let with = |text: &str| self.words.iter().map(|word| word.replace(PROMPT, text)).collect();
        let keys =
            self.keys.iter().filter_map(|name| Some((name.clone(), environment.get(name)?.to_owned())));
        let invocation = Invocation::words(with(task))?.titled(format!("Hand a task to {}", self.name));
        Ok(invocation.in_full(with(&prompt.replace('\0', "")), keys.collect(), self.time_limit))
    }
}
