//! The tests that a change has added or rewritten.

use rustc_hash::FxHashSet;

use super::Base;
use crate::facts::{DeclarationFact, Modifiers};
use crate::{Declaration, Graph, QueryError, SourceFile, Symbol};

impl Graph {
    /// Each comes with its code, less comments, strings and white space.
    pub fn new_tests(&self, base: &Base) -> Result<Vec<(Symbol, String)>, QueryError> {
        self.query(|_| {
            let earlier = self.at(base);
            let before =
                base.changes.iter().filter_map(|it| earlier.sources().project_file(&it.before.as_ref()?.0));
            let known: FxHashSet<_> = before.flat_map(tests).map(|test| (test.name(), code(test))).collect();
            let now = base.changes.iter().filter_map(|it| self.sources().project_file(it.path.as_ref()?));
            let tests = now.flat_map(tests).map(|test| (test, code(test)));
            let new = tests.filter(|(test, code)| !known.contains(&(test.name(), code.clone())));
            Ok(new.map(|(test, code)| (test.symbol(), code)).collect())
        })
    }
}

fn tests(file: &SourceFile) -> impl Iterator<Item = Declaration<'_>> {
    file.all::<DeclarationFact>().filter(|it| it.has(Modifiers::TEST) && !it.kind.is_type())
}

fn code(declaration: Declaration<'_>) -> String {
    let (text, extent, prose) =
        (declaration.file.text(), declaration.extent, &declaration.file.facts().prose);
    let inside = prose[prose.partition_point(|span| span.start < extent.start)..].iter();
    let (mut code, mut from) = (String::new(), extent.start as usize);
    for span in inside.take_while(|span| span.end <= extent.end) {
        code += text.get(from..span.start as usize).unwrap_or_default();
        from = from.max(span.end as usize);
    }
    code += &text[from..extent.end as usize];
    code.split_whitespace().collect()
}
