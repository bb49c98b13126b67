//! Which of the project's settings count, and what the user has allowed for good.

use purlin_config::{PROJECT_CONFIG, Settings};
use purlin_protocol::commands::TrustReport;
use purlin_protocol::failure::{Failure, refused, usage};
use purlin_protocol::run::Event;
use purlin_tools::{Grant, Host};

use crate::Agent;

const TRUSTED: &str = "trusted";

pub(crate) const ADVICE_TO_TRUST: &str = "Read it, then run `purlin trust`";

/// The settings as they are now.
pub(crate) struct Reading {
    pub settings: Settings,
    /// What was taken, but is hardly meant.
    pub doubts: Vec<String>,
    /// Says which of the project's settings wait for trust.
    pub waiting: Option<String>,
}

impl Reading {
    pub fn notice_of_trust(&self) -> Option<String> {
        self.waiting.as_ref().map(|waiting| format!("{waiting}. {ADVICE_TO_TRUST}"))
    }
}

impl Agent {
    pub(crate) fn read_settings(&self) -> Result<Reading, Failure> {
        let config = self.workspace.configure().map_err(usage)?;
        let claims = config.claims();
        let trusted =
            if claims.is_empty() { Vec::new() } else { self.history().0.list(TRUSTED).unwrap_or_default() };
        let waiting = (claims != trusted).then(|| {
            let keys: Vec<_> = claims.iter().filter_map(|claim| claim.split(':').next()).collect();
            let state =
                if trusted.is_empty() { "is not trusted" } else { "has changed since it was trusted" };
            format!("{PROJECT_CONFIG} {state}, so these do nothing: {}", keys.join(", "))
        });
        let doubts = config.doubts.iter().map(ToString::to_string).collect();
        Ok(Reading { settings: config.settings(&trusted), doubts, waiting })
    }

    pub fn quiet_settings(&self) -> Result<Settings, Failure> {
        self.read_settings().map(|reading| reading.settings)
    }

    pub(crate) fn settings(&self, host: &dyn Host) -> Result<Settings, Failure> {
        let reading = self.read_settings()?;
        let notice = reading.notice_of_trust();
        reading.doubts.into_iter().chain(notice).for_each(|notice| host.emit(Event::notice(notice)));
        Ok(reading.settings)
    }

    pub fn trust(&self, is_trusted: bool) -> Result<TrustReport, Failure> {
        let mut claims =
            if is_trusted { self.workspace.configure().map_err(usage)?.claims() } else { Vec::new() };
        self.stored()?.set_list(TRUSTED, &claims).map_err(refused)?;
        let extensions = self.capabilities.trust(is_trusted, self.stored()?).map_err(refused)?;
        claims.extend(extensions.iter().map(|line| self.redactor.redact(line)));
        self.audit(None, "trust", &claims.join("; "), if is_trusted { "trusted" } else { "revoked" });
        let text = match (is_trusted, claims.is_empty()) {
            (false, _) => "This project is no longer trusted.".to_owned(),
            (true, true) => "Nothing in this project needs trust.".to_owned(),
            (true, false) => {
                format!("Trusted, for as long as they stay as they are:\n  {}", claims.join("\n  "))
            }
        };
        Ok(TrustReport { trusted: is_trusted, settings: claims, text })
    }

    pub(crate) fn describe_permissions(&self, host: &dyn Host) -> Result<String, Failure> {
        let permissions = self.settings(host)?.permissions;
        let levels = [
            ("bash", permissions.bash),
            ("edit", permissions.edit),
            ("write", permissions.write),
            ("fetch", permissions.fetch),
            ("tools", permissions.tools),
        ];
        let mut lines =
            vec![levels.map(|(key, level)| format!("{key}: {level:?}").to_lowercase()).join(", ")];
        let lists = [
            ("bash_allow", permissions.bash_allow),
            ("bash_deny", permissions.bash_deny),
            ("paths_deny", self.workspace.configure().map_err(usage)?.denied_paths().concat()),
            ("paths_allow", permissions.paths_allow),
            ("fetch_allow", permissions.fetch_allow),
            ("tools_allow", permissions.tools_allow),
            ("tools_deny", permissions.tools_deny),
            (
                "always allowed",
                Grant::load(self.stored()?).map_err(refused)?.iter().map(Grant::to_string).collect(),
            ),
        ];
        lines.extend(
            lists
                .iter()
                .filter(|(_, it)| !it.is_empty())
                .map(|(key, it)| format!("{key}: {}", it.join(", "))),
        );
        Ok(lines.join("\n"))
    }
}
