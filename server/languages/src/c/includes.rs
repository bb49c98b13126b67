//! Which files a file can see, and what they declare under a name. Includes are followed in every
//! branch of every conditional, and finding them parses nothing.

use std::rc::Rc;

use purlin_graph::facts::{Kind, Name};
use purlin_graph::{Declaration, SourceFile, Sources};
use rustc_hash::FxHashSet;

use super::reading::tokens::is_name_character;
use super::rules::CRules;
use super::vocabulary::*;
use crate::paths::joined;

/// Headnotes that say that a file holds these, somewhere.
pub const PASTES: &str = "##";
pub const USES_NAMESPACES: &str = "using namespace";

const STANDARD_HEADERS: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp \
    signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string tgmath threads time \
    uchar wchar wctype";

/// Where a declaration is sought. Each is tried only when those before it have none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Among {
    /// The file itself, and the project's files that it includes.
    Included,
    /// The headers outside the project that those include, and our stubs.
    Installed,
    /// For a header that relies on what was included before it.
    Project,
}

impl Among {
    pub const ALL: [Self; 3] = [Self::Included, Self::Installed, Self::Project];
}

#[derive(Default)]
pub struct Closure<'g> {
    /// The nearest come first.
    pub files: Vec<&'g SourceFile>,
    held: FxHashSet<&'g SourceFile>,
}

impl<'g> Closure<'g> {
    pub fn holds(&self, file: &SourceFile) -> bool {
        self.held.contains(file)
    }

    fn add(&mut self, file: &'g SourceFile) {
        if self.held.insert(file) {
            self.files.push(file);
        }
    }
}

/// Each included header with its quotes or brackets, and the marks above.
pub fn headnotes(text: &str) -> Vec<&str> {
    let header = |at: usize| {
        let before =
            text[..at].trim_end_matches([' ', '\t']).strip_suffix('#')?.trim_end_matches([' ', '\t']);
        let rest = text[at + "include".len()..].trim_start_matches("_next").trim_start_matches([' ', '\t']);
        let end = rest.strip_prefix(['"', '<'])?.find(['"', '>', '\n'])? + 1;
        (before.is_empty() || before.ends_with('\n')).then(|| rest[..=end].trim_end())
    };
    let includes = memchr::memmem::find_iter(text.as_bytes(), "include").filter_map(header);
    let marks = [PASTES, USES_NAMESPACES].into_iter().filter(|it| text.contains(it));
    includes.chain(marks).collect()
}

/// Without an extension, a header is one of C++'s own or of a library that the graph cannot read.
pub fn is_standard(header: &str) -> bool {
    let name = header.trim_matches(['"', '<', '>']);
    let is_of_c = |stem| STANDARD_HEADERS.split_whitespace().any(|it| it == stem);
    header.starts_with('<') && (!name.contains('.') || name.strip_suffix(".h").is_some_and(is_of_c))
}

impl<'g> CRules<'g> {
    /// The files that `#include HEADER` may mean. With `goes_outside` false, only the project's.
    pub fn headers(&self, from: &'g SourceFile, header: &str, goes_outside: bool) -> Vec<&'g SourceFile> {
        let written = header.trim_matches(['"', '<', '>']).replace('\\', "/");
        // `<cstdio>` is `<stdio.h>`, as far as the global namespace goes.
        let of_c = written
            .strip_prefix('c')
            .map(|it| format!("{it}.h"))
            .filter(|it| !written.contains('.') && is_standard(&format!("<{it}>")));
        let name = of_c.as_ref().unwrap_or(&written);
        let namesakes = self.project.by_file_name.get(name.rsplit('/').next().unwrap_or(name));
        if namesakes.is_none() && !goes_outside {
            return Vec::new();
        }
        let own = header.starts_with('"').then(|| from.folder());
        let folders = own.into_iter().chain(self.project.include_path(from.path()).iter().map(AsRef::as_ref));
        let inside = |folder: &std::path::Path| {
            let path = joined(folder, name);
            // Asking the sources lists the whole folder.
            let is_there = path.starts_with(self.sources.root()) || self.project.is_installed(&path);
            is_there.then(|| self.sources.file(&path)).flatten().filter(|it| *it != from)
        };
        if let Some(found) = folders.into_iter().find_map(inside) {
            return [found].into_iter().filter(|it| goes_outside || it.is_in_project()).collect();
        }
        let guessed = match from.origin().in_project().filter(|_| !is_standard(header)) {
            Some(from) => self.nearest(from.as_str(), name, namesakes.map_or(&[], Vec::as_slice)),
            None => Vec::new(),
        };
        let installed = || self.project.system.iter().find_map(|it| inside(it)).into_iter().collect();
        if guessed.is_empty() && goes_outside { installed() } else { guessed }
    }

    /// Without an include path, a header is any whose path ends so. Those nearest to the file win.
    fn nearest(&self, from: &str, name: &str, namesakes: &[purlin_text::RelPath]) -> Vec<&'g SourceFile> {
        let name = name.trim_start_matches(['.', '/']);
        let fitting = namesakes
            .iter()
            .filter(|it| it.as_str().strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with('/')));
        let shared = |path: &str| path.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
        let fitting: Vec<_> =
            fitting.filter(|it| it.as_str() != from).map(|it| (shared(it.as_str()), it)).collect();
        let most = fitting.iter().map(|it| it.0).max();
        fitting
            .into_iter()
            .filter(|it| Some(it.0) == most)
            .filter_map(|it| self.sources.project_file(it.1))
            .collect()
    }

    pub fn notes(&self, file: &'g SourceFile) -> Rc<[&'g str]> {
        self.notes.get(file, || file.headnotes().into())
    }

    fn included(&self, file: &'g SourceFile, goes_outside: bool) -> Rc<[&'g SourceFile]> {
        self.included.get((file, goes_outside), || {
            let notes = self.notes(file);
            let headers = notes.iter().filter(|it| it.starts_with(['"', '<']));
            headers.flat_map(|it| self.headers(file, it, goes_outside)).collect()
        })
    }

    /// A file and all that it includes: in the project, or everywhere.
    pub fn closure(&self, file: &'g SourceFile, goes_outside: bool) -> Rc<Closure<'g>> {
        let goes_outside = goes_outside || !file.is_in_project();
        self.closures.get((file, goes_outside), || {
            let (mut closure, mut next) = (Closure::default(), 0);
            closure.add(file);
            while let Some(&file) = closure.files.get(next) {
                next += 1;
                self.included(file, goes_outside).iter().for_each(|it| closure.add(it));
            }
            Rc::new(closure)
        })
    }

    pub fn project_files(&self) -> &[&'g SourceFile] {
        self.files.get_or_init(|| {
            self.sources.project_files().filter(|it| FileKind::of(it.file_name()).is_some()).collect()
        })
    }

    pub fn stubs(&self, name: &str, is_in_std: bool) -> Option<&'g SourceFile> {
        let (path, text) = match is_in_std {
            true => ("c/std.hpp", include_str!("stubs/std.hpp")),
            false => ("c/basics.hpp", include_str!("stubs/basics.hpp")),
        };
        self.sources.stub(path, text).filter(|it| it.spells(name))
    }

    /// What is declared under a name outside functions, in any namespace or class.
    pub fn declared(&self, from: &'g SourceFile, name: &str, among: Among) -> Rc<[Declaration<'g>]> {
        let name = Name::from(name);
        self.declared.get((from, name.clone(), among), || {
            let is_declarer =
                |file: &&'g SourceFile| self.declarers.get((file, name.clone()), || may_declare(file, &name));
            let mut files: Vec<_> = match among {
                Among::Included => {
                    self.closure(from, false).files.iter().copied().filter(is_declarer).collect()
                }
                Among::Installed => self
                    .closure(from, true)
                    .files
                    .iter()
                    .copied()
                    .filter(|it| !it.is_in_project())
                    .filter(is_declarer)
                    .collect(),
                Among::Project if from.is_in_project() => self.declaring(&name).to_vec(),
                Among::Project => Vec::new(),
            };
            if files.len() > 2 {
                files = Sources::lower_where(files, |_| true);
            }
            files.extend(self.stubs(&name, false).filter(|_| among == Among::Installed));
            let is_reachable = |it: &Declaration<'g>| {
                let is_linked = it.kind.is_type()
                    || (matches!(it.kind, Kind::Function | Kind::Variable) && !is_internal(*it));
                among != Among::Project || is_header(from) || is_header(it.file) || is_linked
            };
            let all = files.into_iter().flat_map(|it| it.declarations_named(&name));
            all.filter(|it| {
                !it.is_local()
                    && !it.has(flag::PROVISIONAL)
                    && it.lineage().skip(1).all(|it| it.kind != Kind::Macro)
                    && is_reachable(it)
            })
            .collect()
        })
    }

    /// The project's files that may declare a name outside their functions.
    pub fn declaring(&self, name: &str) -> Rc<[&'g SourceFile]> {
        self.declaring.get(name.into(), || {
            Sources::lower_where(self.project_files().iter().copied(), |it| may_declare(it, name)).into()
        })
    }
}

/// Whether the linker keeps it to its own translation unit.
pub fn is_internal(declaration: Declaration<'_>) -> bool {
    declaration.has(flag::INTERNAL)
        || declaration.lineage().any(|it| it.kind == Kind::Module && it.name.is_empty())
}

/// The word by which a name is found in a text: `Table` for `~Table`, and `operator` for any operator.
pub fn first_word(name: &str) -> &str {
    name.split(|it| !is_name_character(it)).find(|it| !it.is_empty()).unwrap_or(name)
}

fn may_declare(file: &SourceFile, name: &str) -> bool {
    match first_word(name) {
        word if word.starts_with("operator") && file.spells("operator") => true,
        word if word == name => file.may_declare(name),
        word => file.spells(word),
    }
}
