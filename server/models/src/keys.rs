//! Finding the key of an account: in the environment, then in the keychain, then among those typed in.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use parking_lot::{Mutex, MutexGuard};
use purlin_config::{Environment, Vendor};

use crate::{Keychain, ModelError, spec, vendor};

/// Whom a key is for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Account {
    Vendor(Vendor),
    /// Any other server, by its origin.
    Server(String),
}

impl Account {
    pub fn title(&self) -> &str {
        match self {
            Self::Vendor(vendor) => vendor::facts(*vendor).title,
            Self::Server(origin) => origin,
        }
    }

    /// Where people make a key.
    pub fn key_page(&self) -> Option<&'static str> {
        if let Self::Vendor(vendor) = self { vendor::facts(*vendor).key_page } else { None }
    }

    /// Never empty.
    pub fn variables(&self) -> &'static [&'static str] {
        match self {
            Self::Vendor(vendor) => vendor::facts(*vendor).key_variables,
            Self::Server(_) => &["PURLIN_OAI_API_KEY"],
        }
    }

    pub fn advice(&self) -> String {
        format!("Set {}, or run `purlin login {self}`", self.variables()[0])
    }
}

impl fmt::Display for Account {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vendor(vendor) => vendor.fmt(formatter),
            Self::Server(origin) => origin.fmt(formatter),
        }
    }
}

impl FromStr for Account {
    type Err = &'static str;

    /// The error does not quote the text, which may be a key in the wrong place.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Some(vendor) = vendor::named(text).or_else(|| text.parse::<crate::ModelSpec>().ok()?.vendor())
        {
            return Ok(Self::Vendor(vendor));
        }
        let url = spec::parse_url(text.trim_start_matches("oai:"))
            .map_err(|_| "name anthropic, openai, gemini, openrouter, lmstudio, ollama, or a server's URL")?;
        let origin = url.origin().ascii_serialization();
        Ok(owner_of(&origin).map_or(Self::Server(origin), Self::Vendor))
    }
}

/// The vendor whose own service is at exactly this origin.
pub(crate) fn owner_of(origin: &str) -> Option<Vendor> {
    vendor::ALL.into_iter().find(|vendor| vendor::facts(*vendor).service == Some(origin))
}

/// It has neither `Debug` nor `Display`, so that it cannot be printed by accident.
#[derive(Clone)]
pub struct Key {
    secret: String,
    pub source: KeySource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeySource {
    Variable(&'static str),
    Keychain,
    Typed,
}

impl Key {
    pub fn new(text: &str, source: KeySource) -> Result<Self, ModelError> {
        let secret = text.trim().trim_matches(['"', '\'']);
        if secret.is_empty() || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            let name = match source {
                KeySource::Variable(name) => name,
                KeySource::Keychain => "the key in the keychain",
                KeySource::Typed => "that key",
            };
            let expected = "one word of visible ASCII characters";
            return Err(ModelError::InvalidVariable { name: name.to_owned(), expected });
        }
        Ok(Self { secret: secret.to_owned(), source })
    }

    pub fn reveal(&self) -> &str {
        &self.secret
    }
}

/// The keys of one running Purlin.
pub struct Keys {
    environment: Environment,
    pub keychain: Keychain,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    typed: BTreeMap<Account, Key>,
    met: BTreeSet<String>,
}

impl Keys {
    pub fn new(environment: &Environment) -> Self {
        Self {
            environment: environment.clone(),
            keychain: Keychain::new(environment),
            memory: Mutex::default(),
        }
    }

    /// A key that is not there is the error [`ModelError::NoKey`].
    pub async fn find(&self, account: &Account) -> Result<Key, ModelError> {
        if let Some(key) = self.in_environment(account)? {
            return Ok(key);
        }
        let (stored, typed) = (self.keychain.get(account).await, self.memory().typed.get(account).cloned());
        let keychain = match (stored, typed) {
            (Ok(Some(text)), _) => {
                let key = Key::new(&text, KeySource::Keychain)?;
                self.memory().met.insert(key.secret.clone());
                return Ok(key);
            }
            (_, Some(key)) => return Ok(key),
            (Ok(None), None) => String::new(),
            (Err(error), None) => format!(", and {error}"),
        };
        Err(ModelError::NoKey { account: account.clone(), keychain })
    }

    pub fn in_environment(&self, account: &Account) -> Result<Option<Key>, ModelError> {
        let set = |name: &&'static str| {
            Some((*name, self.environment.get(name).filter(|it| !it.trim().is_empty())?))
        };
        let found = account.variables().iter().find_map(set);
        found.map(|(name, text)| Key::new(text, KeySource::Variable(name))).transpose()
    }

    /// Holds a key until the process ends.
    pub fn hold(&self, account: &Account, key: Key) {
        let mut memory = self.memory();
        memory.met.insert(key.secret.clone());
        memory.typed.insert(account.clone(), key);
    }

    /// Whether one was held.
    pub fn drop_held(&self, account: &Account) -> bool {
        self.memory().typed.remove(account).is_some()
    }

    /// The keys so far that did not come from the environment, for a redactor to know.
    pub fn met(&self) -> Vec<String> {
        self.memory().met.iter().cloned().collect()
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock()
    }
}
