//! Which builds have a declaration, by the `#if` around it.

use std::rc::Rc;

use purlin_graph::*;

use super::directives::{Directives, Test, can_hold, implies};
use super::rules::CSharpRules;

impl<'g> CSharpRules<'g> {
    fn tests_at(&self, file: &'g SourceFile, offset: u32) -> Vec<Test<'g>> {
        if !file.is_in_project() {
            return Vec::new();
        }
        self.directives.get(file, || Rc::new(Directives::of(file.text()))).tests_at(offset as usize)
    }

    fn tests_of(&self, declaration: Declaration<'g>) -> Vec<Test<'g>> {
        self.tests_at(declaration.file, declaration.span().start)
    }

    pub fn is_conditional(&self, declaration: Declaration<'g>) -> bool {
        !self.tests_of(declaration).is_empty()
    }

    pub fn is_in_branch(&self, expression: Expression<'g>) -> bool {
        !self.tests_at(expression.file, expression.span.start).is_empty()
    }

    /// Whether one build can have both.
    pub fn can_meet(&self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        can_hold(&[self.tests_of(one), self.tests_of(other)].concat())
    }

    /// Whether some build has the site but not the declaration, though it has the declaration's owner.
    pub fn may_lack(&self, site: Occurrence<'g>, declaration: Declaration<'g>) -> bool {
        let wanted = self.tests_of(declaration);
        let owner = || declaration.owner().map(|it| self.tests_of(it)).unwrap_or_default();
        !wanted.is_empty()
            && !implies(&[self.tests_at(site.file, site.span.start), owner()].concat(), &wanted)
    }

    /// Whether every build that has the other two has this one.
    pub fn comes_with(
        &self,
        declaration: Declaration<'g>,
        one: Declaration<'g>,
        other: Declaration<'g>,
    ) -> bool {
        implies(&[self.tests_of(one), self.tests_of(other)].concat(), &self.tests_of(declaration))
    }

    /// Drops what no build has together with the site. Projects may define other symbols, so it never drops all.
    pub fn keep_possible<T>(
        &self,
        site: Occurrence<'g>,
        items: &mut Vec<T>,
        declaration: impl Fn(&T) -> Declaration<'g>,
    ) {
        let here = if items.len() > 1 { self.tests_at(site.file, site.span.start) } else { Vec::new() };
        let is_possible = |item: &T| {
            let there = self.tests_of(declaration(item));
            there.is_empty() || can_hold(&[&here[..], &there].concat())
        };
        if !here.is_empty() && items.iter().any(is_possible) {
            items.retain(is_possible);
        }
    }

    /// Whether one is a project's stand-in for the other, in the builds whose framework lacks that.
    pub fn is_same_class(&self, one: Declaration<'g>, other: Declaration<'g>) -> bool {
        one == other
            || (one.name == other.name
                && one.generics.len() == other.generics.len()
                && one.file.is_in_project() != other.file.is_in_project()
                && [one, other].iter().all(|it| it.owner.is_none())
                && [one, other].iter().any(|it| self.is_conditional(*it)))
    }
}
