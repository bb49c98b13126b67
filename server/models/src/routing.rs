//! Choosing a model for a task. It chooses only among those that it is handed.

use purlin_config::{Complexity, Domain, Profile};

use crate::{Installed, ModelSpec, Price};

/// In billions of parameters. A smaller model rarely forms a valid call.
const SMALLEST_USEFUL: f64 = 1.0;
/// Of the usual four-bit weights.
const BYTES_PER_BILLION: f64 = 0.6e9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskKind {
    pub domain: Domain,
    pub complexity: Complexity,
}

/// A model's past tasks of one domain that a test, a check or a guard has judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub passed: u32,
    pub failed: u32,
}

pub struct Candidate<'a> {
    pub spec: &'a ModelSpec,
    pub profile: &'a Profile,
    pub record: Record,
    pub price: Option<Price>,
}

impl Installed {
    /// Never a cloud model: sending code elsewhere is for the user to decide.
    pub fn suits_an_agent(&self) -> bool {
        self.calls_tools && !self.is_remote
    }

    fn size(&self) -> f64 {
        self.billions.or(self.bytes.map(|bytes| bytes as f64 / BYTES_PER_BILLION)).unwrap_or(0.0)
    }

    /// Size is all that is known of strength, with some credit for having been trained on code.
    fn strength(&self) -> f64 {
        let is_for_code = ["code", "devstral"].iter().any(|word| self.spec.model().contains(word));
        self.size() * if is_for_code { 1.25 } else { 1.0 }
    }
}

/// Among equals, the first.
pub fn strongest(installed: &[Installed]) -> Option<&Installed> {
    installed.iter().filter(|it| it.suits_an_agent()).min_by(|a, b| b.strength().total_cmp(&a.strength()))
}

/// The choice among local models, and why.
pub fn local(installed: &[Installed], kind: TaskKind) -> Option<(&Installed, &'static str)> {
    let useful = installed.iter().filter(|it| it.suits_an_agent() && it.size() >= SMALLEST_USEFUL);
    match useful.min_by(|a, b| a.size().total_cmp(&b.size())) {
        Some(smallest) if kind.domain == Domain::Graph => {
            Some((smallest, "the graph does the work of this task, so a small local model is enough"))
        }
        _ => Some((strongest(installed)?, "it is the strongest local model that can call tools")),
    }
}

/// The best first. Among equals, the cheaper, and then the one listed first.
pub fn rank(candidates: &mut [Candidate<'_>], kind: TaskKind) {
    let cost = |it: &Candidate| it.price.map_or(f64::INFINITY, |price| price.input + price.output);
    candidates.sort_by(|a, b| b.score(kind).total_cmp(&a.score(kind)).then(cost(a).total_cmp(&cost(b))));
}

impl Candidate<'_> {
    /// Too weak is worse than too strong. One failure does not outweigh the user's own words, but a few do.
    fn score(&self, kind: TaskKind) -> f64 {
        let spare = f64::from(self.profile.complexity as i8 - kind.complexity as i8);
        let strength = if spare < 0.0 { 3.0 * spare } else { -1.5 * spare };
        let domain = match &self.profile.domains[..] {
            [] => 0.0,
            domains if domains.contains(&kind.domain) => 2.0,
            _ => -4.0,
        };
        let (passed, failed) = (f64::from(self.record.passed), f64::from(self.record.failed));
        strength + domain + 6.0 * (passed - failed) / (passed + failed + 4.0)
    }

    pub fn explain(&self, kind: TaskKind) -> String {
        let mut reasons = vec![format!("its profile is for {} tasks", self.profile.complexity)];
        reasons
            .extend(self.profile.domains.contains(&kind.domain).then(|| format!("it lists {}", kind.domain)));
        let Record { passed, failed } = self.record;
        let judged = passed + failed;
        reasons.extend(
            (judged > 0).then(|| format!("it passed {passed} of {judged} checked ones like it here")),
        );
        reasons.join(", ")
    }
}

#[cfg(test)]
mod tests {
    use purlin_config::Complexity::{Hard, Moderate, Simple};
    use purlin_config::Domain::{Debugging, Docs, General, Graph};

    use super::*;

    #[test]
    fn the_profile_decides_until_a_record_says_otherwise() {
        let profiles =
            [("ollama:small", Simple, vec![]), ("sonnet", Hard, vec![]), ("haiku", Moderate, vec![Docs])]
                .map(|(model, complexity, domains)| Profile { model: model.to_owned(), complexity, domains });
        let specs = profiles.each_ref().map(|it| it.model.parse::<ModelSpec>().unwrap());
        let best = |domain, complexity, failures_of_the_first| {
            let all = specs.iter().zip(&profiles);
            let mut all: Vec<_> = all
                .map(|(spec, profile)| Candidate { spec, profile, record: Record::default(), price: None })
                .collect();
            all[0].record.failed = failures_of_the_first;
            rank(&mut all, TaskKind { domain, complexity });
            all[0].profile.model.as_str()
        };
        assert_eq!([best(Graph, Simple, 0), best(Graph, Simple, 1)], ["ollama:small"; 2]);
        assert_eq!(
            [best(Graph, Simple, 5), best(Debugging, Hard, 0), best(General, Moderate, 0)],
            ["sonnet"; 3]
        );
        assert_eq!(best(Docs, Simple, 0), "haiku");
    }
}
