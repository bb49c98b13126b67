//! Taking a key from the user, keeping it in the keychain, and deleting it there.

use purlin_models::{Account, HOSTED, Key, KeySource, ModelError, Models};
use purlin_protocol::models::Question;

use crate::stop::Stop;
use crate::{Agent, Caller};

impl Agent {
    /// `/login`. Returns its reply.
    pub(crate) async fn log_in(&self, argument: &str, caller: Caller<'_>) -> Result<String, Stop> {
        let models = self.providers(self.settings(caller.host)?.models)?;
        let account = account_in(argument, "Store a key for", caller).await?;
        let instead = |error| {
            Stop::failed(format!("{error}. Purlin keeps keys nowhere else: set {}", account.variables()[0]))
        };
        self.keys.keychain.get(&account).await.map_err(instead)?;
        if caller.prompter.is_none() {
            return Err(Stop::misconfigured(format!(
                "a key cannot be typed here; run `purlin login {account}` in a terminal"
            )));
        }
        let key = self.take_key(&models, &account, caller).await?;
        self.store(&account, &key).await.map_err(instead)?;
        self.warn_of_variable(&account, "is set, and is used before the keychain", caller);
        Ok(format!("The key for {} is in the keychain.", account.title()))
    }

    /// `/logout`. Returns its reply.
    pub(crate) async fn log_out(&self, argument: &str, caller: Caller<'_>) -> Result<String, Stop> {
        let account = account_in(argument, "Delete the key for", caller).await?;
        let was_held = self.keys.drop_held(&account);
        let was_stored = match self.keys.keychain.delete(&account).await {
            Err(_) if was_held => false,
            deleted => deleted?,
        };
        self.audit(None, "logout", &account.to_string(), "done");
        self.warn_of_variable(&account, "is still set, and is still used", caller);
        Ok(match (was_stored, was_held) {
            (true, _) => format!("The key for {} is gone from the keychain.", account.title()),
            (false, true) => format!("The key for {} is forgotten.", account.title()),
            (false, false) => format!("The keychain has no key for {}.", account.title()),
        })
    }

    /// For a model that is about to be used.
    pub(super) async fn ask_for_key(
        &self,
        models: &Models<'_>,
        account: &Account,
        caller: Caller<'_>,
    ) -> Result<(), Stop> {
        let key = self.take_key(models, account, caller).await?;
        let stored = match self.keys.keychain.get(account).await {
            Ok(_) if caller.confirms("Keep it in the keychain").await => self.store(account, &key).await,
            unasked => unasked.map(drop),
        };
        if let Err(error) = stored {
            let variable = account.variables()[0];
            caller.notice(format!("{error}. The key lasts until you leave; set {variable} for next time"));
        }
        Ok(())
    }

    /// A key that its vendor refuses is not taken. One that cannot be tried now is.
    async fn take_key(
        &self,
        models: &Models<'_>,
        account: &Account,
        caller: Caller<'_>,
    ) -> Result<Key, Stop> {
        let question = Question::Key { url: account.key_page().map(str::to_owned) };
        let Some(text) = caller.ask(format!("Paste your key for {}", account.title()), question).await else {
            return Err(Stop::misconfigured(format!("no key was given. {}", account.advice())));
        };
        let key = Key::new(&text, KeySource::Typed)?;
        self.redactor.remember_key(key.reveal());
        if let Account::Vendor(vendor) = account
            && HOSTED.contains(vendor)
        {
            match models.try_key(*vendor, &key).await {
                // A key with narrow rights may be let in and still not be shown the list.
                Err(ModelError::Rejected { status: 403, .. }) | Ok(()) => {}
                Err(error) if error.is_key_refused() => {
                    return Err(Stop::failed(format!("that key was not kept: {}", error.summary())));
                }
                Err(error) => caller.notice(format!("the key could not be tried: {}", error.summary())),
            }
        }
        self.keys.hold(account, key.clone());
        Ok(key)
    }

    async fn store(&self, account: &Account, key: &Key) -> Result<(), ModelError> {
        self.keys.keychain.set(account, key.reveal().to_owned()).await?;
        self.keys.drop_held(account);
        self.audit(None, "login", &account.to_string(), "done");
        Ok(())
    }

    fn warn_of_variable(&self, account: &Account, state: &str, caller: Caller<'_>) {
        if let Some(name) = account.variables().iter().find(|name| self.environment.get(name).is_some()) {
            caller.notice(format!("{name} {state}"));
        }
    }
}

async fn account_in(argument: &str, title: &str, caller: Caller<'_>) -> Result<Account, Stop> {
    if argument.contains(char::is_whitespace) {
        return Err(Stop::misconfigured(
            "name only the provider: a key is asked for apart, so that no history has it",
        ));
    }
    let name = match argument {
        "" => caller.ask(title, Question::Choice { options: HOSTED.map(|it| it.to_string()).into() }).await,
        named => Some(named.to_owned()),
    };
    name.unwrap_or_default().parse().map_err(Stop::misconfigured)
}
