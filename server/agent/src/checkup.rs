//! The agent's part of `purlin doctor`: settings, stored data, models and the keychain.

use futures::future::join_all;
use purlin_config::{PROJECT_CONFIG, Settings, Vendor};
use purlin_models::{Account, Choice, HOSTED, KeySource, ModelError, Models};
use purlin_protocol::doctor::{Area, Check};
use purlin_tools::{Bash, counted};

use crate::Agent;
use crate::trust::{ADVICE_TO_TRUST, Reading};

const KEYCHAIN_MEND: &str = if cfg!(target_os = "linux") {
    "Start and unlock a Secret Service, such as GNOME Keyring or KeePassXC, or give keys in variables such as ANTHROPIC_API_KEY"
} else {
    "Unlock the system's keychain, or give keys in variables such as ANTHROPIC_API_KEY"
};

impl Agent {
    /// It may block. It starts no server or plugin.
    pub fn check_settings(&self) -> Vec<Check> {
        let Reading { doubts, waiting, .. } = match self.read_settings() {
            Ok(reading) => reading,
            Err(failure) => {
                return vec![Area::Config.broken(failure.message, "Mend that file: nothing runs until then")];
            }
        };
        let files = [
            self.workspace.home().config_folder().join("config.json"),
            self.workspace.root().path().join(PROJECT_CONFIG),
        ];
        let read = |file: &std::path::PathBuf| {
            let state = if file.exists() { "is valid" } else { "is not there, and need not be" };
            Area::Config.ok(format!("{} {state}", file.display()))
        };
        let mut checks: Vec<_> = files.iter().map(read).collect();
        checks.extend(waiting.map(|waiting| Area::Config.warning(waiting, ADVICE_TO_TRUST)));
        checks.extend(
            doubts.iter().map(|doubt| Area::Config.warning(doubt, "Mend that: it is hardly what you meant")),
        );
        if let Err(error) = Bash::check_settings(&self.environment) {
            checks.push(Area::Config.broken(error, "Correct that variable, or unset it"));
        }
        if self.environment.program("bash").is_none() {
            checks.push(Area::Config.warning("there is no bash on PATH to run commands", "Install bash"));
        }
        let catalog = self.capabilities(None).unwrap_or_default();
        let faults = catalog.warnings.into_iter().chain(self.faulty_commands());
        checks.extend(faults.map(|fault| Area::Config.warning(fault, "Mend that file, or delete it")));
        for waiting in catalog.servers.iter().chain(&catalog.plugins).filter(|it| !it.trusted) {
            let message = format!("{}, from {}, is not trusted", waiting.name, waiting.source);
            checks.push(Area::Config.warning(message, "Read what it runs, then run `purlin trust`"));
        }
        checks
    }

    /// It may block.
    pub fn check_history(&self) -> Check {
        match self.sessions() {
            Ok(list) => {
                Area::Storage.ok(format!("this project has {}", counted(list.sessions.len(), "conversation")))
            }
            Err(failure) => {
                Area::Storage.broken(failure.message, "Tasks run without being kept until that is mended")
            }
        }
    }

    /// Nothing here costs money. While the settings cannot be read, there is only the keychain to check.
    pub async fn check_models(&self) -> Vec<Check> {
        let mut checks = match self.quiet_settings() {
            Ok(settings) => self.check_providers(&settings).await,
            Err(_) => vec![Area::Models.warning("they were not checked", "Mend the settings first")],
        };
        checks.push(self.check_keychain().await);
        self.keys.met().iter().for_each(|key| self.redactor.remember_key(key));
        checks.into_iter().map(|it| Check { message: self.redactor.redact(&it.message), ..it }).collect()
    }

    async fn check_providers(&self, settings: &Settings) -> Vec<Check> {
        let models = match self.providers(settings.models.clone()) {
            Ok(models) => models,
            Err(error) => return vec![Area::Models.broken(error, "Correct that setting")],
        };
        let (local, hosted, default) = tokio::join!(
            join_all(models.local_vendors().into_iter().map(|vendor| check_local(&models, vendor))),
            join_all(HOSTED.map(|vendor| self.check_hosted(&models, vendor))),
            self.default_choice(&models),
        );
        let mut checks: Vec<_> = local.into_iter().chain(hosted).flatten().collect();
        let named = models.profiles.iter().map(|(_, profile)| ("models.profiles", &profile.model));
        let named = named
            .chain(settings.subagent_model.iter().map(|spec| ("subagents.model", spec)))
            .chain(settings.embeddings.iter().map(|spec| ("search.embeddings", spec)));
        for (key, written) in named {
            let obstacle = match written.parse() {
                Ok(Choice::Model(spec)) => models.obstacle(&spec).await,
                Ok(Choice::Auto) => None,
                Err(error) => Some(error.summary()),
            };
            checks.extend(obstacle.map(|obstacle| {
                let message = format!("{written}, in `{key}`, cannot be used: {obstacle}");
                Area::Models.broken(message, "Set it up, or name another there; `purlin models` lists them")
            }));
        }
        checks.push(match default {
            Ok((choice, None)) => Area::Models.ok(format!("tasks go to {choice}")),
            Ok((choice, Some(reason))) => Area::Models.ok(format!("tasks go to {choice}: {reason}")),
            Err(error) => {
                let reason =
                    if let ModelError::NoModel { reason } = error { reason } else { error.summary() };
                Area::Models.warning(
                    format!("there is no model for tasks: {reason}"),
                    "Run `purlin models` to download one or to enter a key. The graph's commands need none",
                )
            }
        });
        checks
    }

    /// `None` for a vendor without a key.
    async fn check_hosted(&self, models: &Models<'_>, vendor: Vendor) -> Option<Check> {
        let account = Account::Vendor(vendor);
        let key = match self.keys.find(&account).await {
            Ok(key) => key,
            Err(ModelError::NoKey { .. }) => return None,
            Err(error) => return Some(Area::Models.broken(error, account.advice())),
        };
        let (title, source) =
            (account.title(), if let KeySource::Variable(name) = key.source { name } else { "the keychain" });
        Some(match models.try_key(vendor, &key).await {
            Ok(()) => Area::Models.ok(format!("{title} takes the key in {source}")),
            Err(error) if error.is_key_refused() => {
                Area::Models.broken(format!("{title} refuses the key in {source}"), account.advice())
            }
            Err(error) => Area::Models.broken(
                format!("{title} has a key in {source}, but {}", error.summary()),
                "Check the network, and the provider's address if you have set one",
            ),
        })
    }

    async fn check_keychain(&self) -> Check {
        if !self.keys.keychain.is_on() {
            return Area::Keychain.ok("PURLIN_KEYCHAIN is off, so keys come only from variables");
        }
        match self.keys.keychain.get(&Account::Vendor(Vendor::Anthropic)).await {
            Ok(_) => Area::Keychain.ok("it answers, so `purlin login` can keep a key"),
            Err(error) => Area::Keychain.warning(error, KEYCHAIN_MEND),
        }
    }
}

/// `None` for a server that is not running: nobody needs to have one.
async fn check_local(models: &Models<'_>, vendor: Vendor) -> Option<Check> {
    let account = Account::Vendor(vendor);
    Some(match models.installed(vendor).await {
        Ok(installed) => {
            let usable = installed.iter().filter(|it| it.suits_an_agent()).count();
            Area::Models.ok(format!(
                "{} has {} that can call tools",
                account.title(),
                counted(usable, "model")
            ))
        }
        Err(ModelError::Unreachable { is_local: true, .. }) => return None,
        Err(error) => Area::Models.broken(
            format!("{} cannot be asked: {}", account.title(), error.summary()),
            "Check that it runs, and its address in the environment or in `models.urls`",
        ),
    })
}
