//! Which model a task goes to: the one named, the router's, or the default.

use std::time::Duration;

use purlin_config::Vendor;
use purlin_models::routing::{self, Candidate, Record, TaskKind};
use purlin_models::{Choice, Installed, Model, ModelError, ModelSpec, Models};
use purlin_protocol::run::RunParams;

use super::CHOICES;
use crate::stop::Stop;
use crate::{Agent, Caller, Session};

const AUTO: &str = "auto";
/// Each costs a question to its server.
const EARLIER_CHOICES_TRIED: usize = 5;
const FALLBACKS: [&str; 2] = ["sonnet", "gpt"];
/// How long a status waits for a local server.
const STATUS_PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Chosen {
    pub model: Model,
    /// What to remember if the model answers.
    pub written: Option<String>,
    pub reason: Option<String>,
}

/// What a task asks of its model.
#[derive(Clone, Copy)]
pub(crate) struct Needs<'a> {
    pub kind: TaskKind,
    pub params: &'a RunParams,
}

impl Agent {
    pub(crate) async fn model_for(
        &self,
        needs: Needs<'_>,
        models: &Models<'_>,
        session: &Session,
        caller: Caller<'_>,
    ) -> Result<Chosen, Stop> {
        let named = session.modes.lock().model.clone().or(needs.params.model.clone());
        let (written, reason) = match named {
            Some(named) => (named, None),
            None => match self.default_choice(models).await {
                Err(ModelError::NoModel { reason }) if caller.prompter.is_some() => {
                    caller.notice(format!("this task needs a model, and {reason}"));
                    let picked =
                        self.offer_models(models, self.menu(models, None).await, session, caller).await?;
                    (
                        picked.ok_or_else(|| {
                            Stop::misconfigured("no model was chosen; `/model` or `purlin models` asks again")
                        })?,
                        None,
                    )
                }
                found => found?,
            },
        };
        let (spec, reason, is_kept) = match written.parse()? {
            Choice::Model(spec) => (spec, reason, true),
            Choice::Auto if models.profiles.is_empty() => {
                let (spec, reason) = route_locally(models, needs).await?;
                (spec, Some(reason), true)
            }
            Choice::Auto => {
                let (spec, reason) = self.route_by_profile(models, needs).await?;
                (spec, Some(reason), false)
            }
        };
        reason.iter().for_each(|reason| caller.notice(format!("chose {spec}: {reason}")));
        let model = self.connect(models, &spec, needs.params, caller).await?;
        Ok(Chosen { model, written: is_kept.then_some(written), reason })
    }

    /// What cannot work is refused here, before any call.
    async fn connect(
        &self,
        models: &Models<'_>,
        spec: &ModelSpec,
        params: &RunParams,
        caller: Caller<'_>,
    ) -> Result<Model, Stop> {
        let mut model = match models.connect(spec).await {
            Err(ModelError::NoKey { account, .. }) if caller.prompter.is_some() => {
                self.ask_for_key(models, &account, caller).await?;
                models.connect(spec).await?
            }
            connected => connected?,
        };
        self.keys.met().iter().for_each(|key| self.redactor.remember_key(key));
        if params.max_cost.is_some() {
            model.price = Some(models.look_up_price(spec).await.ok_or_else(|| {
                Stop::misconfigured(format!(
                    "the price of {spec} is unknown, so --max-cost cannot be kept. Give it one under \
                     `models.prices` in config.json, or leave out the limit"
                ))
            })?);
        }
        if !params.images.is_empty() && model.is_blind().await {
            return Err(Stop::misconfigured(format!(
                "{spec} has no vision, so it cannot take an image; `purlin models` shows which models have"
            )));
        }
        Ok(model)
    }

    /// What to use when none is named, and why if that may surprise.
    pub(crate) async fn default_choice(
        &self,
        models: &Models<'_>,
    ) -> Result<(String, Option<String>), ModelError> {
        if !models.profiles.is_empty() {
            return Ok((AUTO.to_owned(), None));
        }
        let mut passed_over = None;
        for earlier in
            self.history().0.list(CHOICES).unwrap_or_default().into_iter().rev().take(EARLIER_CHOICES_TRIED)
        {
            let obstacle = match earlier.parse() {
                Ok(Choice::Model(spec)) => models.obstacle(&spec).await,
                Ok(Choice::Auto) => {
                    usable_locally(models).await.err().map(|_| "no local model answers".to_owned())
                }
                Err(_) => continue,
            };
            let Some(obstacle) = obstacle else { return Ok((earlier, passed_over)) };
            passed_over
                .get_or_insert(format!("{earlier}, which this project used last, is not usable: {obstacle}"));
        }
        let (installed, lack) = match usable_locally(models).await {
            Err(ModelError::NoModel { reason }) => (Vec::new(), reason),
            installed => (installed?, String::new()),
        };
        if let Some(best) = routing::strongest(&installed) {
            return Ok((best.spec.to_string(), passed_over));
        }
        let reason = passed_over.unwrap_or(lack);
        match fallback(models).await? {
            Some(name) => Ok((name.to_owned(), Some(format!("it has a key, and {reason}")))),
            None => Err(ModelError::NoModel { reason }),
        }
    }

    /// The spec that a task would use, or `auto`. Unlike a task, it takes the project's last choice on trust:
    /// checking that could mean the keychain, and a dialog, each time.
    pub(crate) async fn expected_model(
        &self,
        named: Option<String>,
        models: &Models<'_>,
    ) -> Result<Option<String>, ModelError> {
        let routed = || (!models.profiles.is_empty()).then(|| AUTO.to_owned());
        let last =
            || self.history().0.list(CHOICES).ok()?.into_iter().rfind(|it| it.parse::<Choice>().is_ok());
        let written = match named.or_else(routed).or_else(last) {
            Some(written) => Some(written),
            None => first_choice(models).await?,
        };
        let spec = |written: String| match written.parse()? {
            Choice::Model(spec) => Ok(spec.to_string()),
            Choice::Auto => Ok(AUTO.to_owned()),
        };
        written.map(spec).transpose()
    }

    async fn route_by_profile(
        &self,
        models: &Models<'_>,
        needs: Needs<'_>,
    ) -> Result<(ModelSpec, String), Stop> {
        let Needs { kind, params } = needs;
        let mut candidates = Vec::new();
        for (spec, profile) in &models.profiles {
            let verdicts = self.history().0.verdicts(&spec.to_string(), &kind.domain.to_string());
            let (passed, failed) = verdicts.unwrap_or_default();
            candidates.push(Candidate {
                spec,
                profile,
                record: Record { passed, failed },
                price: models.price(spec),
            });
        }
        routing::rank(&mut candidates, kind);
        let mut passed_over = Vec::new();
        for candidate in candidates {
            let spec = candidate.spec;
            let Some(obstacle) = obstacle_to(spec, models, params).await else {
                let class = format!("a {} task of the domain {}", kind.complexity, kind.domain);
                let others = passed_over.iter().map(|other| format!("not {other}"));
                let reasons =
                    [format!("this is {class}; {}", candidate.explain(kind))].into_iter().chain(others);
                return Ok((spec.clone(), reasons.collect::<Vec<_>>().join("; ")));
            };
            passed_over.push(format!("{spec}, as {obstacle}"));
        }
        Err(Stop::misconfigured(format!(
            "every model in `models.profiles` is ruled out: {}. Set one up with `purlin models SPEC`, or name \
             another with --model",
            passed_over.join("; ")
        )))
    }
}

/// What a project that has never had a model would get, as far as can be told without a vendor's service.
async fn first_choice(models: &Models<'_>) -> Result<Option<String>, ModelError> {
    if !models.local_vendors().into_iter().any(|vendor| models.is_a_service(vendor))
        && let Ok(Ok(installed)) = tokio::time::timeout(STATUS_PATIENCE, usable_locally(models)).await
    {
        return Ok(routing::strongest(&installed).map(|best| best.spec.to_string()));
    }
    Ok(fallback(models).await?.map(str::to_owned))
}

/// The first hosted model that there is a key for.
async fn fallback(models: &Models<'_>) -> Result<Option<&'static str>, ModelError> {
    for name in FALLBACKS {
        if models.obstacle(&name.parse()?).await.is_none() {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

async fn obstacle_to(spec: &ModelSpec, models: &Models<'_>, params: &RunParams) -> Option<String> {
    if let Some(obstacle) = models.obstacle(spec).await {
        return Some(obstacle);
    }
    if params.max_cost.is_some() && models.look_up_price(spec).await.is_none() {
        return Some("its price is unknown".to_owned());
    }
    (!params.images.is_empty() && models.connect(spec).await.ok()?.is_blind().await)
        .then(|| "it has no vision".to_owned())
}

async fn route_locally(models: &Models<'_>, needs: Needs<'_>) -> Result<(ModelSpec, String), Stop> {
    let mut installed = usable_locally(models).await.map_err(|error| match error {
        ModelError::NoModel { reason } => Stop::misconfigured(format!(
            "`auto` chooses only among local models, and {reason}. `purlin models` can download one"
        )),
        other => other.into(),
    })?;
    installed.retain(|model| needs.params.images.is_empty() || model.has_vision != Some(false));
    let (model, reason) = routing::local(&installed, needs.kind)
        .ok_or_else(|| Stop::misconfigured("no local model that can call tools has vision"))?;
    Ok((model.spec.clone(), reason.to_owned()))
}

/// Never empty.
async fn usable_locally(models: &Models<'_>) -> Result<Vec<Installed>, ModelError> {
    let (mut usable, mut reason) = (Vec::new(), "no local model that can call tools is installed".to_owned());
    for vendor in models.local_vendors() {
        match models.installed(vendor).await {
            Ok(installed) => usable.extend(installed.into_iter().filter(Installed::suits_an_agent)),
            Err(error) if error.is_configuration() => return Err(error),
            Err(ModelError::Unreachable { server, .. }) if vendor == Vendor::Ollama => {
                reason = format!("no Ollama answers at {server}");
            }
            Err(error) if vendor == Vendor::Ollama => {
                reason = format!("Ollama's models cannot be listed: {}", error.summary());
            }
            Err(_) => {}
        }
    }
    if usable.is_empty() { Err(ModelError::NoModel { reason }) } else { Ok(usable) }
}
