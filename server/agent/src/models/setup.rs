//! Switching to a model, and first getting what it lacks: a key, a download, or Ollama itself.

use std::process::Stdio;
use std::time::Duration;

use purlin_config::Vendor;
use purlin_models::{Account, Choice, HOSTED, Installed, ModelError, ModelSpec, Models, install_command};
use purlin_protocol::models::{ModelEntry, ModelsReport, Question, YES};
use purlin_protocol::run::{Event, RunParams};

use crate::stop::Stop;
use crate::{Agent, Caller, Session};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// An installer may have started Ollama as a service, which is then up in a moment.
const POLLS_AFTER_INSTALLING: u32 = 10;
const POLLS_AFTER_STARTING: u32 = 150;

/// What the user has picked, as a spec or a short name.
struct Pick {
    written: String,
    /// Picking from a list that says "to download" is consent enough.
    may_download: bool,
}

impl Pick {
    fn read(answer: &str, menu: &[ModelEntry]) -> Result<Self, Stop> {
        let Ok(number) = answer.parse::<usize>() else {
            return Ok(Self { written: answer.to_owned(), may_download: false });
        };
        let entry = menu.iter().find(|entry| entry.number == number);
        let entry = entry.ok_or_else(|| {
            Stop::misconfigured(format!("the list of models goes from 1 to {}", menu.len()))
        })?;
        Ok(Self { written: entry.name.clone().unwrap_or(entry.spec.clone()), may_download: true })
    }
}

impl Agent {
    /// `/model`. Returns its reply.
    pub(crate) async fn choose_model(
        &self,
        argument: &str,
        params: &RunParams,
        session: &Session,
        caller: Caller<'_>,
    ) -> Result<String, Stop> {
        let models = &self.providers(self.settings(caller.host)?.models)?;
        let modes = session.modes.lock().clone();
        let named = modes.model.or(params.model.clone());
        let written = if argument.is_empty() {
            let menu = self.menu(models, named).await;
            session.modes.lock().menu.clone_from(&menu.models);
            if caller.prompter.is_none() {
                return Ok(menu.text + " `/model NUMBER` switches to another.");
            }
            match self.offer_models(models, menu, session, caller).await? {
                Some(written) => written,
                None => return Ok(String::new()),
            }
        } else {
            let needs_list = modes.menu.is_empty() && argument.parse::<usize>().is_ok();
            let pick = Pick::read(
                argument,
                &if needs_list { self.menu(models, named).await.models } else { modes.menu },
            )?;
            self.switch(
                models,
                Pick { may_download: pick.may_download || params.yes, ..pick },
                session,
                caller,
            )
            .await?
        };
        let Choice::Model(spec) = written.parse()? else {
            return Ok("The model is now chosen for each task.".to_owned());
        };
        if !models.profiles.is_empty() {
            caller.notice("this lasts until you leave; then `models.profiles` decides again");
        }
        Ok(format!("The model is now {spec}."))
    }

    /// Returns what was picked and has been set up, as it is written.
    pub(super) async fn offer_models(
        &self,
        models: &Models<'_>,
        list: ModelsReport,
        session: &Session,
        caller: Caller<'_>,
    ) -> Result<Option<String>, Stop> {
        let entries = list.models.clone();
        let Some(answer) = caller.ask("Choose a model", Question::Model { list }).await else {
            return Ok(None);
        };
        self.switch(models, Pick::read(&answer, &entries)?, session, caller).await.map(Some)
    }

    async fn switch(
        &self,
        models: &Models<'_>,
        pick: Pick,
        session: &Session,
        caller: Caller<'_>,
    ) -> Result<String, Stop> {
        if let Choice::Model(spec) = pick.written.parse()? {
            match spec.vendor() {
                Some(Vendor::Ollama) if pick.may_download || caller.prompter.is_some() => {
                    self.provide(models, &spec, pick.may_download, caller).await?;
                }
                Some(vendor) if HOSTED.contains(&vendor) => {
                    match self.keys.find(&Account::Vendor(vendor)).await {
                        Err(ModelError::NoKey { account, .. }) if caller.prompter.is_some() => {
                            self.ask_for_key(models, &account, caller).await?;
                        }
                        Err(error) => caller.notice(error),
                        Ok(_) => {}
                    }
                    if is_unheard_of(models, vendor, &spec).await {
                        caller.notice(format!(
                            "{spec} is not in its vendor's list; check the name against `purlin models`"
                        ));
                    }
                }
                _ => models
                    .obstacle(&spec)
                    .await
                    .iter()
                    .for_each(|it| caller.notice(format!("{spec} is not usable yet: {it}"))),
            }
        }
        session.modes.lock().model = Some(pick.written.clone());
        self.remember_choice(&pick.written);
        Ok(pick.written)
    }

    /// Sees to it that Ollama runs and has the model.
    async fn provide(
        &self,
        models: &Models<'_>,
        spec: &ModelSpec,
        may_download: bool,
        caller: Caller<'_>,
    ) -> Result<(), Stop> {
        let installed = match models.installed(Vendor::Ollama).await {
            Err(ModelError::Unreachable { is_local: true, .. }) => {
                self.bring_up_ollama(models, caller).await?
            }
            installed => installed?,
        };
        if let Some(model) = installed.iter().find(|model| model.spec.is(spec)) {
            if !model.calls_tools {
                caller.notice(format!("{spec} cannot call tools, which every task needs"));
            }
            return Ok(());
        }
        if !may_download && !caller.confirms(format!("{spec} is not installed. Download it")).await {
            return Err(Stop::failed(format!("{spec} is not installed, so the model stays as it was")));
        }
        let mut shown = None;
        let report = |done: u64, total: u64| {
            let step = Some((total, done.saturating_mul(200) / total));
            if std::mem::replace(&mut shown, step) != step {
                caller.host.emit(Event::Download { model: spec.to_string(), done, total });
            }
        };
        Ok(models.download(spec.model(), report).await?)
    }

    async fn bring_up_ollama(&self, models: &Models<'_>, caller: Caller<'_>) -> Result<Vec<Installed>, Stop> {
        if self.environment.program("ollama").is_none() {
            let command = install_command(&self.environment);
            let question = Question::Command { command: command.to_owned() };
            if caller.ask("Ollama is not installed. Run this to install it", question).await.as_deref()
                != Some(YES)
            {
                return Err(Stop::failed(format!("Ollama is not installed. To install it, run: {command}")));
            }
            self.audit(None, "install", command, "done");
            if let Ok(installed) = wait_for_ollama(models, POLLS_AFTER_INSTALLING).await {
                return Ok(installed);
            }
        }
        let program = match self.environment.program("ollama") {
            Some(program) if caller.confirms("Ollama is not running. Start it in the background").await => {
                program
            }
            _ => {
                return Err(Stop::failed(
                    "Ollama is not running. Start it with `ollama serve`, and choose again",
                ));
            }
        };
        let mut server = tokio::process::Command::new(program);
        server.arg("serve").env_clear().envs(self.environment.for_children());
        // It outlives Purlin, and a Ctrl+C meant for a task.
        #[cfg(unix)]
        server.process_group(0);
        let started = server.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        started.map_err(|error| Stop::failed(format!("cannot start Ollama: {error}")))?;
        Ok(wait_for_ollama(models, POLLS_AFTER_STARTING).await?)
    }
}

/// Only a doubt, since a list may leave out aliases and variants.
async fn is_unheard_of(models: &Models<'_>, vendor: Vendor, spec: &ModelSpec) -> bool {
    models.price(spec).is_none()
        && models.listed(vendor).await.is_ok_and(|all| all.iter().all(|listed| listed.spec != *spec))
}

async fn wait_for_ollama(models: &Models<'_>, mut polls: u32) -> Result<Vec<Installed>, ModelError> {
    loop {
        match models.installed(Vendor::Ollama).await {
            Err(ModelError::Unreachable { .. }) if polls > 0 => polls -= 1,
            answer => return answer,
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
