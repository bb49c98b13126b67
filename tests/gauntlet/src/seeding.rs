//! Testing `verify`: changes are left half done, and the tool's references say which sites were forgotten.

use std::collections::BTreeSet;
use std::io::Write;

use purlin_graph::{Base, BaseChange, Graph, ParameterChange, Place, References, SiteRole, Target, Verdict};
use purlin_text::{Document, Edit, EditSet, Position, RelPath};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::catalog::Project;
use crate::oracle::{Family, Token};
use crate::report::{Figure, print_figures};
use crate::tokens::{spells, token_at};
use crate::trial::{Sample, find, plan_rename, true_sites};
use crate::{Options, Result};

const LEAST_NAMED: f64 = 0.98;

/// A change, and the tokens that it leaves on the old contract.
struct Seeded {
    label: &'static str,
    edits: Vec<(RelPath, Edit)>,
    forgotten: BTreeSet<Token>,
}

#[derive(Default)]
struct Score {
    changes: usize,
    finished: usize,
    forgotten: usize,
    named: usize,
    doubted: usize,
    false_completes: usize,
    accused: usize,
    misses: Vec<String>,
}

/// Whether the project reached every floor.
pub fn run(out: &mut impl Write, project: &Project, sample: &Sample<'_>, options: &Options) -> Result<bool> {
    let mut score = Score::default();
    for (drawn, family) in &sample.symbols {
        let Ok(plan) = plan_rename(&sample.graph, drawn.declaration, &Default::default()) else { continue };
        let plan = plan_rename(&sample.graph, drawn.declaration, &true_sites(&plan, family))?;
        // The tool lists no use under another name, though each depends on the symbol.
        let is_alias = |token: &Token| {
            plan.references.sites.iter().any(|site| token_at(&site.place) == *token)
                && !spells(sample.graph.snapshot(), token, &drawn.declaration.name)
        };
        let is_apart = |token: &Token| {
            !sample.files.contains(&token.path)
                || is_alias(token)
                || family.apart.iter().any(|it| it.token == *token)
                || project.exceptions.iter().any(|it| it.token == token.to_string())
        };
        let sower = Sower {
            graph: &sample.graph,
            family,
            references: &plan.references,
            declared: &drawn.declaration.token,
            seed: options.seed,
        };
        let mut changes = Vec::from_iter(sower.removal().filter(|_| family.refusal.is_none()));
        if plan.conflicts.is_empty() {
            changes.extend(sower.renames(&plan.edits));
        }
        changes.extend(
            sower.new_parameter(&find(&sample.graph, drawn.declaration)?, project.language.new_parameter()),
        );
        for change in changes {
            score.judge(&sower, &change, &is_apart)?;
        }
    }
    writeln!(out, "{} ({}), seed {}: verify", project.name, project.language.name(), options.seed)?;
    writeln!(out, "  {} changes, of which {} are finished", score.changes, score.finished)?;
    let passed = print_figures(
        out,
        &[
            Figure::none("false verdicts of complete", score.false_completes),
            Figure::share("forgotten sites named as missed", score.named, score.forgotten, Some(LEAST_NAMED)),
            Figure::share("forgotten sites left for review", score.doubted, score.forgotten, None),
            Figure::none("sites accused wrongly", score.accused),
        ],
    )?;
    score
        .misses
        .iter()
        .filter(|_| options.details || options.apart)
        .try_for_each(|miss| writeln!(out, "  {miss}"))?;
    Ok(passed)
}

struct Sower<'a> {
    graph: &'a Graph,
    family: &'a Family,
    references: &'a References,
    declared: &'a Token,
    seed: u64,
}

impl Sower<'_> {
    fn tosses_heads(&self, about: &str) -> bool {
        xxh3_64_with_seed(format!("{} {about}", self.declared).as_bytes(), self.seed).is_multiple_of(2)
    }

    fn offset(&self, token: &Token) -> Option<usize> {
        let document = self.graph.snapshot().read(&RelPath::new(&token.path)).ok()?;
        document.offset(Position { line: token.line, column: token.column })
    }

    /// The tool's references, but for the declaration itself and those in comments.
    fn dependents(&self) -> impl Iterator<Item = &Token> {
        let comments = self.references.sites.iter().filter(|site| site.is_documentation);
        let comments: BTreeSet<_> = comments.map(|site| token_at(&site.place)).collect();
        self.family.tokens.iter().filter(move |token| *token != self.declared && !comments.contains(token))
    }

    /// Those of the dependents that stand on no import's line.
    fn uses(&self) -> impl Iterator<Item = &Token> {
        let imports = self.references.sites.iter().filter(|site| site.role == SiteRole::Import);
        let lines: BTreeSet<_> =
            imports.map(|site| (site.place.origin.to_string(), site.place.line)).collect();
        self.dependents().filter(move |token| !lines.contains(&(token.path.clone(), token.line)))
    }

    /// The whole rename, and one that misses half of the sites. A default import and its uses cannot be
    /// missed, since they are right with either name.
    fn renames(&self, plan: &EditSet) -> [Seeded; 2] {
        let is_left = |place: &&Place| {
            let edits = place.origin.in_project().map_or(&[][..], |path| plan.edits(path));
            !edits.iter().any(|edit| (place.start..=place.end).contains(&edit.range.start))
        };
        let resolved = self.references.sites.iter().filter(|site| site.verdict == Verdict::Resolved);
        let aliases: BTreeSet<_> = resolved.map(|site| &site.place).filter(is_left).map(token_at).collect();
        let is_forgotten = |token: &&Token| !aliases.contains(token) && self.tosses_heads(&token.to_string());
        let forgotten: BTreeSet<_> = self.dependents().filter(is_forgotten).cloned().collect();
        let places: Vec<_> =
            forgotten.iter().filter_map(|it| Some((it.path.as_str(), self.offset(it)?))).collect();
        let length = self.references.symbol.place.range().len();
        let is_made = |(path, edit): &(RelPath, Edit)| {
            !places.iter().any(|(file, start)| {
                *file == path.as_str() && (*start..=start + length).contains(&edit.range.start)
            })
        };
        let half = all_edits(plan).into_iter().filter(is_made).collect();
        [
            Seeded { label: "whole rename", edits: all_edits(plan), forgotten: BTreeSet::new() },
            Seeded { label: "half rename", edits: half, forgotten },
        ]
    }

    /// The declaration gains a parameter, and half of the files follow it.
    fn new_parameter(&self, target: &Target, parameter: &str) -> Option<Seeded> {
        let change = ParameterChange { add: vec![parameter.to_owned()], ..ParameterChange::default() };
        let is_function =
            target.symbol.kind.is_callable() && token_at(&target.symbol.place) == *self.declared;
        let plan =
            self.graph.change_signature(target, &change).ok().filter(|it| is_function && it.complete)?;
        let mut edits = all_edits(&plan.edits);
        let own = edits.iter().find(|(path, edit)| {
            path.as_str() == self.declared.path && edit.range.start >= target.symbol.place.end
        });
        let own = own?.clone();
        edits.retain(|edit| *edit == own || self.tosses_heads(edit.0.as_str()));
        let forgotten = self.uses().filter(|it| !self.tosses_heads(&it.path));
        Some(Seeded { label: "new parameter", edits, forgotten: forgotten.cloned().collect() })
    }

    /// A function with one declaration is deleted, and all its uses stay.
    fn removal(&self) -> Option<Seeded> {
        let symbol = &self.references.symbol;
        let is_declaration = |role| matches!(role, SiteRole::Declaration | SiteRole::Implementation);
        let declarations =
            self.references.sites.iter().filter(|site| is_declaration(site.role) && !site.is_documentation);
        (symbol.kind.is_callable() && declarations.count() == 1 && token_at(&symbol.place) == *self.declared)
            .then_some(())?;
        let is_inside = |it: &Token| {
            it.path == self.declared.path && self.offset(it).is_some_and(|it| symbol.extent.contains(&it))
        };
        // Words such as `export default` go with it.
        let document = self.graph.snapshot().read(&RelPath::new(&self.declared.path)).ok()?;
        let start = document.text()[..symbol.extent.start]
            .trim_end_matches(|it: char| it == ' ' || it.is_alphabetic())
            .len();
        let edit = Edit { range: start..symbol.extent.end, replacement: String::new() };
        let forgotten = self.dependents().filter(|it| !is_inside(it)).cloned().collect();
        Some(Seeded { label: "removal", edits: vec![(RelPath::new(&self.declared.path), edit)], forgotten })
    }
}

fn all_edits(edits: &EditSet) -> Vec<(RelPath, Edit)> {
    let in_file = |path: RelPath| edits.edits(&path).iter().map(move |edit| (path.clone(), edit.clone()));
    edits.paths().into_iter().flat_map(in_file).collect()
}

impl Score {
    fn judge(&mut self, sower: &Sower<'_>, change: &Seeded, is_apart: &dyn Fn(&Token) -> bool) -> Result<()> {
        let snapshot = sower.graph.snapshot();
        let (mut edits, mut base) = (EditSet::new(), Base::default());
        for file in change.edits.chunk_by(|a, b| a.0 == b.0) {
            let (path, before) = (&file[0].0, snapshot.read(&file[0].0)?);
            edits.edit(path.clone(), &before, file.iter().map(|it| it.1.clone()).collect())?;
            let before = Some((path.clone(), Document::from_bytes(before.to_bytes())));
            base.changes.push(BaseChange { path: Some(path.clone()), before });
        }
        let found = sower.graph.advance(snapshot.with_edits(&edits)?).verify(&base)?;
        let earlier = |place: &Place| -> Option<Token> {
            let path = place.origin.in_project()?;
            let Position { line, column } =
                snapshot.read(path).ok()?.position(offset_before(edits.edits(path), place.start));
            Some(Token { path: path.to_string(), line, column })
        };
        let [missed, review] = [&found.missed, &found.review]
            .map(|all| all.iter().filter_map(|it| earlier(&it.site.place)).collect::<BTreeSet<_>>());

        let forgotten: Vec<_> = change.forgotten.iter().filter(|it| !is_apart(it)).collect();
        let mut note = |fault: &str, token: &Token| {
            let document = snapshot.read(&RelPath::new(&token.path)).ok();
            let line = document.as_ref().and_then(|it| it.line(token.line)).unwrap_or_default().trim();
            let name = &sower.references.symbol.name;
            self.misses.push(format!(
                "{} of {name} ({}): {fault}: {token}: {line:.100}",
                change.label, sower.declared
            ));
        };
        let unnamed: Vec<_> = forgotten.iter().filter(|it| !missed.contains(it)).collect();
        unnamed.iter().for_each(|it| note(if review.contains(it) { "for review" } else { "not named" }, it));
        let accused: Vec<_> =
            missed.iter().filter(|it| !change.forgotten.contains(it) && !is_apart(it)).collect();
        accused.iter().for_each(|it| note("accused", it));

        self.changes += 1;
        self.finished += usize::from(change.forgotten.is_empty());
        self.forgotten += forgotten.len();
        self.named += forgotten.len() - unnamed.len();
        self.doubted += unnamed.iter().filter(|it| review.contains(it)).count();
        self.false_completes += usize::from(!forgotten.is_empty() && missed.is_empty() && review.is_empty());
        self.accused += accused.len();
        Ok(())
    }
}

/// Where an offset of the edited text was. One inside an edit goes to that edit's start.
fn offset_before(edits: &[Edit], offset: usize) -> usize {
    let (mut added, mut removed) = (0, 0);
    for edit in edits {
        let start = edit.range.start + added - removed;
        if offset < start + edit.replacement.len() {
            return (offset + removed - added).min(edit.range.start);
        }
        added += edit.replacement.len();
        removed += edit.range.len();
    }
    offset + removed - added
}
