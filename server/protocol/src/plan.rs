//! A planned rename or change of parameters.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::graph::{References, Remark, Site, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ConflictKind {
    IllegalName,
    /// Another declaration already has the new name, or the new parameters.
    Collision,
    /// A use of either name would come to mean something else.
    Capture,
    LostVisibility,
    OutsideProject,
    /// The language or its tools give the old name a meaning.
    Reserved,
    /// The new parameters cannot be written here, or the code here needs an old one.
    Parameters,
}

/// A reason to refuse a plan, and its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    pub kind: ConflictKind,
    pub path: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// What a plan does to its symbol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Intent {
    Rename {
        new_name: String,
    },
    Signature {
        /// The new list of parameters, with its parentheses.
        signature: String,
        /// The resolved uses that cannot be rewritten, such as a method taken as a value.
        unedited: Vec<Remark>,
        /// Rewritten calls that may now do something else.
        warnings: Vec<Remark>,
    },
}

/// The answer to `rename` and to `signature`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanReport {
    #[serde(flatten)]
    pub references: References,
    #[serde(flatten)]
    pub intent: Intent,
    /// A plan with conflicts is never applied.
    pub conflicts: Vec<Conflict>,
    /// No conflict, no site left for review, and no gap that could hide a site.
    pub complete: bool,
    /// Whether the plan edits the ambiguous sites too.
    pub include_ambiguous: bool,
    pub applied: bool,
    /// The files that were changed: none until the plan is applied.
    pub changed_files: Vec<String>,
    /// The files that the plan changes.
    pub planned_files: Vec<String>,
    /// The whole plan as a unified diff.
    pub diff: String,
    /// Names this plan for as long as the server that made it runs.
    pub plan_id: String,
}

impl PlanReport {
    /// "Store.Get to Fetch", or "Store.Get to (key string)".
    pub fn change(&self) -> String {
        let (Intent::Rename { new_name: outcome } | Intent::Signature { signature: outcome, .. }) =
            &self.intent;
        format!("{} to {outcome}", self.references.symbol.name)
    }

    /// "Rename Store.Get to Fetch".
    pub fn title(&self) -> String {
        format!("{} {}", self.verbs().0, self.change())
    }

    /// The plan's verb, to order it and to say that it is done.
    pub fn verbs(&self) -> (&'static str, &'static str) {
        match self.intent {
            Intent::Rename { .. } => ("Rename", "Renamed"),
            Intent::Signature { .. } => ("Change", "Changed"),
        }
    }

    /// The uses that a change of parameters cannot rewrite, and its warnings.
    pub fn remarks(&self) -> (&[Remark], &[Remark]) {
        match &self.intent {
            Intent::Rename { .. } => (&[], &[]),
            Intent::Signature { unedited, warnings, .. } => (unedited, warnings),
        }
    }

    /// The ambiguous and unknown sites that the plan leaves as they are.
    pub fn doubtful_sites(&self) -> impl Iterator<Item = &Site> {
        self.references.sites.iter().filter(|site| self.leaves(site))
    }

    pub fn leaves(&self, site: &Site) -> bool {
        match site.verdict {
            Verdict::Resolved => false,
            Verdict::Ambiguous => !self.include_ambiguous && !site.picked,
            Verdict::Unknown => !site.picked,
        }
    }

    /// How many sites are left for a person.
    pub fn left_to_review(&self) -> usize {
        self.doubtful_sites().count() + self.remarks().0.len()
    }

    /// How many sites the plan takes care of.
    pub fn settled(&self) -> usize {
        self.references.sites.len().saturating_sub(self.left_to_review())
    }
}
