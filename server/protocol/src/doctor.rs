//! What `purlin/doctor` finds.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DoctorReport {
    /// In the order of their areas.
    pub checks: Vec<Check>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub area: Area,
    pub health: Health,
    pub message: String,
    /// What to do about it. `null` when all is well.
    pub mend: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Config,
    Storage,
    Graph,
    Models,
    Keychain,
    Editors,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Something is missing that not everybody needs.
    Warning,
    /// Something that is set up does not work.
    Broken,
}

impl Area {
    pub fn ok(self, message: impl ToString) -> Check {
        Check { area: self, health: Health::Ok, message: message.to_string(), mend: None }
    }

    pub fn warning(self, message: impl ToString, mend: impl ToString) -> Check {
        Check { health: Health::Warning, mend: Some(mend.to_string()), ..self.ok(message) }
    }

    pub fn broken(self, message: impl ToString, mend: impl ToString) -> Check {
        Check { health: Health::Broken, ..self.warning(message, mend) }
    }
}
