//! The questions that follow uses from symbol to symbol.

use purlin_graph::{self as graph};
use purlin_protocol::failure::Failure;
use purlin_protocol::findings::{
    DeadCodeReport, Evidence, ImpactReport, Lack, MissingImplsReport, Reached, TestGapsReport, Untested,
};
use purlin_text::RelPath;

use super::{Questions, Subject};
use crate::reports;

impl Questions<'_> {
    /// Without a `depth`, uses are followed to their end.
    pub fn impact(&self, subject: &Subject, depth: Option<u32>) -> Result<ImpactReport, Failure> {
        let depth = depth.map(|depth| depth as usize);
        let found = match self.file_named_by(subject) {
            Some(path) => self.graph.file_impact(&path, depth),
            None => self.graph.impact(&self.find(subject)?, depth),
        };
        let found = found.map_err(reports::failure)?;
        let reached = |it: graph::Reached| Reached { symbol: reports::symbol(&it.symbol), via: it.via };
        Ok(ImpactReport {
            references: self.report_references(&found.references),
            affected: found.affected.into_iter().map(reached).collect(),
            tests: found.tests.into_iter().map(reached).collect(),
            test_commands: found.test_commands,
        })
    }

    fn file_named_by(&self, subject: &Subject) -> Option<RelPath> {
        match subject {
            Subject::File(path) => Some(path.clone()),
            Subject::Symbol(text) => {
                // A built program is often named like a function: `server`, `main`.
                let path = self.snapshot.root().confine(text).ok().filter(|it| it.extension().is_some())?;
                self.snapshot.contains(&path).then_some(path).or_else(|| self.only_source_ending_in(text))
            }
            Subject::Cursor(..) => None,
        }
    }

    /// Unless the text is a symbol's name too, as `Parser.go` could be.
    fn only_source_ending_in(&self, text: &str) -> Option<RelPath> {
        let ending = format!("/{text}");
        let mut paths =
            self.snapshot.paths().iter().filter(|it| it.as_str().ends_with(&ending) && self.graph.covers(it));
        let only = paths.next().filter(|_| paths.next().is_none())?;
        self.find(&Subject::Symbol(text.to_owned())).is_err().then(|| only.clone())
    }

    pub fn missing_implementations(&self, subject: &Subject) -> Result<MissingImplsReport, Failure> {
        let found = self.graph.missing_implementations(&self.find(subject)?).map_err(reports::failure)?;
        let lack = |lack: graph::Lack| Lack {
            symbol: reports::symbol(&lack.symbol),
            missing: lack.missing,
            evidence: match lack.evidence {
                graph::Evidence::Declared => Evidence::Declared,
                graph::Evidence::Converted => Evidence::Converted,
                graph::Evidence::Shape => Evidence::Shape,
            },
        };
        Ok(MissingImplsReport {
            symbol: reports::symbol(&found.symbol),
            symbols: found.lacking.into_iter().map(lack).collect(),
            implemented: found.implemented,
            coverage: self.coverage(&found.coverage),
        })
    }

    pub fn dead_code(&self) -> Result<DeadCodeReport, Failure> {
        let found = self.graph.dead_code().map_err(reports::failure)?;
        Ok(DeadCodeReport {
            symbols: reports::symbols(&found.dead),
            unreferenced_exports: reports::symbols(&found.unreferenced_exports),
            coverage: self.coverage(&found.coverage),
        })
    }

    /// With a `base`, only the functions that have changed since that revision count.
    pub fn test_gaps(&self, base: Option<&str>) -> Result<TestGapsReport, Failure> {
        let difference = base.map(|revision| self.difference(revision)).transpose()?;
        let found = self.graph.test_gaps(difference.as_ref().map(|it| &it.base)).map_err(reports::failure)?;
        let untested = |(symbol, dependents): &(_, usize)| Untested {
            symbol: reports::symbol(symbol),
            dependents: *dependents,
        };
        Ok(TestGapsReport {
            symbols: found.untested.iter().map(untested).collect(),
            functions: found.functions,
            tests: found.tests,
            base: base.map(str::to_owned),
            coverage: self.coverage(&found.coverage),
        })
    }
}
