//! Carrying out a case's directives.

use std::collections::BTreeSet;

use purlin_graph::{
    Coverage, Graph, Inclusion, ParameterChange, Place, QueryError, References, Selector, Target, Verdict,
};
use purlin_text::{RelPath, Snapshot};

use crate::case::Case;

/// Everything that the case asks for and does not get.
pub fn faults(case: &Case) -> Vec<String> {
    assert!(!case.directives.is_empty(), "a case must ask for something");
    let mut run = Run { case, edited: case.snapshot.clone(), coverage: Coverage::default() };
    let fault =
        |directive: &String| run.carry_out(directive).err().map(|fault| format!("`{directive}`: {fault}"));
    case.directives.iter().filter_map(fault).collect()
}

struct Run<'c> {
    case: &'c Case,
    edited: Snapshot,
    coverage: Coverage,
}

impl Run<'_> {
    fn carry_out(&mut self, directive: &str) -> Result<(), String> {
        let graph = self.case.cold_graph(&self.case.snapshot);
        match directive.split(' ').collect::<Vec<_>>()[..] {
            ["uses", label] => self.verdicts(label, &graph.references(&self.target(&graph, label)?).unwrap()),
            ["rename", label, "to", name, ref outcome @ ..] => self.rename(&graph, label, name, outcome),
            ["add", ref parameter @ .., "to", label] => self.add(&graph, label, parameter.join(" ")),
            ["result", ..] => self.result(&directive["result ".len()..]),
            ["gap", kind] => {
                let has_gap = self.coverage.gaps.iter().any(|gap| format!("{:?}", gap.kind) == kind);
                require(has_gap, || format!("the gaps are {:?}", self.coverage.gaps))
            }
            ["find", selector, "is", label] => {
                let found =
                    graph.find(&Selector::parse(selector).unwrap()).map_err(|error| error.to_string())?;
                require(found.symbol == self.target(&graph, label)?.symbol, || {
                    format!("found {}", found.symbol.place)
                })
            }
            ["find", selector, "lists", ref names @ ..] => match graph
                .find(&Selector::parse(selector).unwrap())
            {
                Err(
                    QueryError::NoMatch { candidates, .. } | QueryError::SeveralMatches { candidates, .. },
                ) => {
                    let listed: Vec<_> = candidates.iter().map(|symbol| symbol.name.as_str()).collect();
                    require(names.iter().all(|name| listed.contains(name)), || format!("listed {listed:?}"))
                }
                other => Err(format!("got {other:?}")),
            },
            _ => Err("no such directive".to_owned()),
        }
    }

    fn target(&self, graph: &Graph, label: &str) -> Result<Target, String> {
        let marker = self.case.marker(label);
        let selector = Selector::Offset { path: RelPath::new(&marker.path), offset: marker.offset };
        graph.find(&selector).map_err(|error| error.to_string())
    }

    fn rename(&mut self, graph: &Graph, label: &str, name: &str, outcome: &[&str]) -> Result<(), String> {
        let plan = graph.rename(&self.target(graph, label)?, name, &Inclusion::default()).unwrap();
        let conflicts =
            || plan.conflicts.iter().map(|it| format!("\n  {:?} at {}: {}", it.kind, it.place, it.message));
        if let ["refused", kind, place @ ..] = outcome {
            let marker = place.last().map(|label| self.case.marker(label));
            let is_refused = plan.conflicts.iter().any(|conflict| {
                let place = (conflict.place.origin.to_string(), conflict.place.start);
                format!("{:?}", conflict.kind) == *kind
                    && marker.is_none_or(|it| (it.path.clone(), it.offset) == place)
            });
            return require(is_refused && !plan.complete, || {
                format!("the conflicts are:{}", conflicts().collect::<String>())
            });
        }
        self.verdicts(label, &plan.references)?;
        require(plan.conflicts.is_empty(), || format!("refused:{}", conflicts().collect::<String>()))?;
        self.edited = self.case.snapshot.with_edits(&plan.edits).unwrap();
        let is_sure = plan.references.sites.iter().all(|site| site.verdict == Verdict::Resolved);
        let should_be_complete = is_sure && outcome != ["incomplete"];
        require(plan.complete == should_be_complete, || {
            format!("complete is {}: {:?}", plan.complete, self.coverage.gaps)
        })
    }

    fn add(&mut self, graph: &Graph, label: &str, parameter: String) -> Result<(), String> {
        let change = ParameterChange { add: vec![parameter], ..ParameterChange::default() };
        let plan = graph
            .change_signature(&self.target(graph, label)?, &change)
            .map_err(|error| error.to_string())?;
        self.edited = self.case.snapshot.with_edits(&plan.edits).unwrap();
        require(plan.complete, || format!("incomplete: {:?} {:?}", plan.conflicts, plan.unedited))
    }

    fn verdicts(&mut self, label: &str, references: &References) -> Result<(), String> {
        self.coverage = references.coverage.clone();
        let suffix = |verdict| match verdict {
            Verdict::Ambiguous(_) => "?",
            Verdict::Unknown(_) => "!",
            Verdict::Resolved | Verdict::Excluded => "",
        };
        let entry =
            |place: &Place, suffix| (place.origin.to_string(), place.start, format!("{label}{suffix}"));
        let sites: BTreeSet<_> =
            references.sites.iter().map(|site| entry(&site.place, suffix(site.verdict))).collect();
        let mentions: BTreeSet<_> =
            references.mentions.iter().map(|mention| entry(&mention.place, "~")).collect();
        let markers =
            self.case.markers.iter().filter(|it| it.label.trim_end_matches(['?', '!', '~']) == label);
        let marked: BTreeSet<_> = markers.map(|it| (it.path.clone(), it.offset, it.label.clone())).collect();

        let missing = marked
            .iter()
            .filter(|it| !sites.contains(it) && !mentions.contains(it))
            .map(|it| ("missing", it));
        let describe = |(fault, (path, offset, label)): (&str, &(String, usize, String))| {
            let document = self.case.snapshot.read(&RelPath::new(path)).unwrap();
            let position = document.position(*offset);
            let site = references
                .sites
                .iter()
                .find(|it| it.place.origin.to_string() == *path && it.place.start == *offset);
            let (line, verdict) =
                (document.line(position.line).unwrap().trim(), site.map(|site| site.verdict));
            format!(
                "\n  {fault} «{label}» at {path}:{}:{} ({verdict:?}): {line}",
                position.line, position.column
            )
        };
        let faults: String =
            missing.chain(sites.difference(&marked).map(|it| ("unexpected", it))).map(describe).collect();
        require(faults.is_empty(), || faults.clone())
    }

    fn result(&self, wanted: &str) -> Result<(), String> {
        let text = |path: &RelPath| format!("-- {path} --\n{}", self.edited.read(path).unwrap().text());
        let all: String = self.edited.paths().iter().map(text).collect();
        require(all.contains(wanted), || format!("the edited project is:\n{all}"))
    }
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}
