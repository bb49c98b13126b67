//! Where each provider is for this user, with which key, and at what price.

use std::time::Duration;

use purlin_config::{Environment, ModelSettings, Profile, Vendor};
use reqwest::Url;

use crate::http::{Advice, Endpoint, Server, is_loopback, origin};
use crate::keys::owner_of;
use crate::wire::Format;
use crate::{
    Account, HOSTED, Key, Keys, Model, ModelError, ModelSpec, Price, catalog, ollama, spec, variables, vendor,
};

/// The providers, under the settings of one moment.
pub struct Models<'a> {
    pub(crate) environment: &'a Environment,
    pub(crate) keys: &'a Keys,
    settings: ModelSettings,
    prices: Vec<(ModelSpec, Price)>,
    pub profiles: Vec<(ModelSpec, Profile)>,
}

impl<'a> Models<'a> {
    pub fn new(
        environment: &'a Environment,
        keys: &'a Keys,
        settings: ModelSettings,
    ) -> Result<Self, ModelError> {
        let read = |key, text: &str| {
            text.parse().map_err(|cause| ModelError::InvalidSetting { key, cause: Box::new(cause) })
        };
        let prices = settings.prices.iter().map(|(name, rates)| Ok((read("prices", name)?, (*rates).into())));
        let profiles = settings.profiles.iter().map(|it| Ok((read("profiles", &it.model)?, it.clone())));
        let (prices, profiles) =
            (prices.collect::<Result<_, ModelError>>()?, profiles.collect::<Result<_, ModelError>>()?);
        Ok(Self { environment, keys, settings, prices, profiles })
    }

    /// It may look in the keychain, and does not touch the network.
    pub async fn connect(&self, spec: &ModelSpec) -> Result<Model, ModelError> {
        let mut endpoint = match spec {
            ModelSpec::Named { vendor, .. } => self.endpoint(*vendor).await?,
            ModelSpec::Compatible { base_url, .. } => self.compatible_endpoint(base_url).await?,
        };
        let model = spec.model();
        endpoint.advice.not_found = match spec.vendor() {
            Some(Vendor::Ollama) => format!("Install the model with `ollama pull {model}`"),
            Some(_) => format!("Check the name `{model}` against `purlin models`"),
            None => format!("Check that it serves `{model}`, and that {} is its API", endpoint.url.path()),
        };
        let context_window = match spec.vendor() {
            Some(Vendor::Ollama) => Some(variables::ollama_context_length(self.environment)?),
            vendor => vendor.and_then(|vendor| catalog::hosted(vendor, model)).map(|(window, _)| window),
        };
        Ok(Model {
            spec: spec.clone(),
            context_window,
            price: self.price(spec),
            has_own_price: self.own_price(spec).is_some(),
            server: Server::new(endpoint)?,
            max_retries: variables::retries(self.environment)?,
            refused_before: Default::default(),
        })
    }

    /// The user's price, else the catalog's. What is not a vendor's service is free.
    pub fn price(&self, spec: &ModelSpec) -> Option<Price> {
        self.own_price(spec).or_else(|| match self.seller(spec) {
            Some(vendor) => catalog::hosted(vendor, spec.model()).map(|(_, price)| price),
            None => Some(Price::default()),
        })
    }

    fn own_price(&self, spec: &ModelSpec) -> Option<Price> {
        self.prices.iter().find(|(priced, _)| priced.is(spec)).map(|(_, price)| *price)
    }

    /// The vendor whose service runs the model.
    pub(crate) fn seller(&self, spec: &ModelSpec) -> Option<Vendor> {
        match spec {
            ModelSpec::Named { vendor: Vendor::Ollama, model } if ollama::is_cloud_tag(model) => {
                Some(Vendor::Ollama)
            }
            ModelSpec::Named { vendor, .. } if HOSTED.contains(vendor) => Some(*vendor),
            ModelSpec::Named { vendor, .. } => owner_of(&origin(&self.url(*vendor).ok()?)),
            ModelSpec::Compatible { base_url, .. } => owner_of(&origin(base_url)),
        }
    }

    /// Whether the address for `vendor` is that of a hosted service, as Ollama's may be.
    pub fn is_a_service(&self, vendor: Vendor) -> bool {
        self.url(vendor).is_ok_and(|url| owner_of(&origin(&url)).is_some())
    }

    pub fn is_on_this_machine(&self, vendor: Vendor) -> bool {
        self.url(vendor).is_ok_and(|url| is_loopback(&url))
    }

    /// Where the user has said that `vendor` is, and the name of the place where they said it.
    pub(crate) fn stated_url(&self, vendor: Vendor) -> Option<(&str, String)> {
        let variable = vendor::facts(vendor).url_variable;
        let from_environment = self.environment.get(variable).map(|url| (url, variable.to_owned()));
        from_environment
            .or_else(|| Some((self.settings.urls.get(&vendor)?, format!("`models.urls.{vendor}`"))))
    }

    pub(crate) fn url(&self, vendor: Vendor) -> Result<Url, ModelError> {
        let facts = vendor::facts(vendor);
        let (text, name) = self.stated_url(vendor).unwrap_or((facts.url, String::new()));
        let (url, version) = match facts.format {
            Format::Ollama => {
                let expected = "HOST, HOST:PORT or an http(s) URL";
                return ollama::address::parse(text).ok_or(ModelError::InvalidVariable { name, expected });
            }
            Format::Completions | Format::Responses => (spec::parse_base_url(text.trim()), ""),
            Format::Messages => (spec::parse_url(text.trim()), "/v1"),
            Format::Gemini => (spec::parse_url(text.trim()), "/v1beta"),
        };
        let expected = "an http(s) URL without credentials";
        let mut url = url.map_err(|_| ModelError::InvalidVariable { name, expected })?;
        // These two vendors' own clients add the version, and people add it too.
        url.set_path(&format!("{}{version}", url.path().trim_end_matches('/').trim_end_matches(version)));
        Ok(url)
    }

    /// For questions that a healthy server answers at once.
    pub(crate) async fn quick_server(&self, vendor: Vendor, limit: Duration) -> Result<Server, ModelError> {
        let endpoint = self.endpoint(vendor).await?;
        Server::new(Endpoint { patience: endpoint.patience.min(limit), ..endpoint })
    }

    pub(crate) async fn endpoint(&self, vendor: Vendor) -> Result<Endpoint, ModelError> {
        let endpoint = self.keyless_endpoint(vendor)?;
        let key = match &endpoint.account {
            Some(account) if HOSTED.contains(&vendor) => Some(self.keys.find(account).await?),
            Some(account) => self.optional_key(account).await?,
            None => None,
        };
        Ok(Endpoint { key, ..endpoint })
    }

    pub(crate) fn keyless_endpoint(&self, vendor: Vendor) -> Result<Endpoint, ModelError> {
        let (facts, url) = (vendor::facts(vendor), self.url(vendor)?);
        let (unreachable, context_exceeded) = match vendor {
            Vendor::Ollama => (
                "Start Ollama with `ollama serve`, or set OLLAMA_HOST to where it runs".to_owned(),
                "Raise OLLAMA_CONTEXT_LENGTH if `ollama show` says that the model takes more, or split the task",
            ),
            Vendor::LmStudio => (
                "Start LM Studio's server with `lms server start`, or set LMSTUDIO_BASE_URL".to_owned(),
                "Load the model with a larger context, or split the task",
            ),
            _ => (format!("Check the network, and {} if it is set", facts.url_variable), "Split the task"),
        };
        // OLLAMA_HOST names any machine of the user's, and the key is for Ollama's service.
        let takes_key = vendor != Vendor::Ollama || owner_of(&origin(&url)) == Some(vendor);
        Ok(Endpoint {
            url,
            format: facts.format,
            account: takes_key.then_some(Account::Vendor(vendor)),
            key: None,
            patience: variables::patience(self.environment)?,
            advice: Advice {
                unreachable,
                not_found: format!("Check {}", facts.url_variable),
                context_exceeded,
            },
        })
    }

    pub(crate) async fn compatible_endpoint(&self, url: &Url) -> Result<Endpoint, ModelError> {
        let (mut key, accounts) = (None, self.accounts_at(url));
        let mut account = accounts.last().cloned();
        for candidate in accounts {
            if let Some(found) = self.optional_key(&candidate).await? {
                (account, key) = (Some(candidate), Some(found));
                break;
            }
        }
        let advice = Advice {
            unreachable: "Check that the server is running, and the URL in the model's spec".to_owned(),
            not_found: String::new(),
            context_exceeded: "Give the server a larger context, or split the task",
        };
        let patience = variables::patience(self.environment)?;
        Ok(Endpoint { url: url.clone(), format: Format::Completions, account, key, patience, advice })
    }

    /// Those whose keys may go to an OpenAI-compatible server, in the order to try them.
    fn accounts_at(&self, server: &Url) -> Vec<Account> {
        if let Some(owner) = owner_of(&origin(server)) {
            return vec![Account::Vendor(owner)];
        }
        // OpenAI's address is the user's own statement of where their OpenAI key belongs.
        let stands_in = self.url(Vendor::OpenAi).is_ok_and(|url| url.origin() == server.origin());
        let openai = stands_in.then_some(Account::Vendor(Vendor::OpenAi));
        openai.into_iter().chain([Account::Server(origin(server))]).collect()
    }

    async fn optional_key(&self, account: &Account) -> Result<Option<Key>, ModelError> {
        match self.keys.find(account).await {
            Err(ModelError::NoKey { .. }) => Ok(None),
            found => found.map(Some),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_models(variables: &[(&str, &str)], check: impl FnOnce(Models)) {
        let environment = Environment::from_pairs(variables.iter().copied());
        check(Models::new(&environment, &Keys::new(&environment), ModelSettings::default()).unwrap());
    }

    #[test]
    fn a_vendors_key_goes_to_its_exact_origin_only() {
        with_models(&[("OPENAI_BASE_URL", "https://gateway.test/openai")], |models| {
            for (server, variable) in [
                ("https://api.openai.com/v1", "OPENAI_API_KEY"),
                ("https://gateway.test/v1", "OPENAI_API_KEY"),
                ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
                ("http://api.openai.com/v1", "PURLIN_OAI_API_KEY"),
                ("https://api.openai.com.other.test/v1", "PURLIN_OAI_API_KEY"),
                ("https://gateway.test:8443/v1", "PURLIN_OAI_API_KEY"),
                ("http://localhost:8080/v1", "PURLIN_OAI_API_KEY"),
            ] {
                assert_eq!(
                    models.accounts_at(&server.parse().unwrap())[0].variables(),
                    [variable],
                    "{server}"
                );
            }
        });
    }

    #[test]
    fn an_address_may_come_with_its_version_or_without() {
        for (vendor, written, url) in [
            (Vendor::Anthropic, "", "https://api.anthropic.com/v1"),
            (Vendor::Anthropic, "http://a.test/x/v1/", "http://a.test/x/v1"),
            (Vendor::Gemini, " http://a.test\r\n", "http://a.test/v1beta"),
            (Vendor::OpenAi, "http://a.test", "http://a.test/v1"),
            (Vendor::OpenRouter, "", "https://openrouter.ai/api/v1"),
        ] {
            let variables = [(vendor::facts(vendor).url_variable, written)];
            with_models(&variables, |models| assert_eq!(models.url(vendor).unwrap().as_str(), url));
        }
    }

    #[test]
    fn only_what_no_vendor_runs_is_free() {
        with_models(&[], |models| {
            let is_free = |spec: &str| models.price(&spec.parse().unwrap()).map(|price| price.is_free());
            assert_eq!(["ollama:m", "lmstudio:m", "oai:https://a.test#m"].map(is_free), [Some(true); 3]);
            assert_eq!(["gpt", "oai:https://api.openai.com#gpt-6-luna"].map(is_free), [Some(false); 2]);
            assert_eq!(["openai:m", "openrouter:m", "ollama:m:120b-cloud"].map(is_free), [None; 3]);
        });
    }
}
