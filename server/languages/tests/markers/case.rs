//! The format of a marker file.
//!
//! ```text
//! # Lines before the first file are comments and directives.
//! rename a to Fetch
//! result s.Fetch()
//! rename a to Put refused Collision at taken
//! -- store.go --
//! func (s Store) «a»Get() {}
//! func (s Store) «taken»Put() {}
//! ```
//!
//! A marker stands before a token and holds labels. For the symbol at the first `«a»`, the tokens
//! marked `a` must be resolved, `a?` ambiguous, `a!` unknown, and `a~` mentions. Every other token
//! must be excluded.
//!
//! | Directive | Requires |
//! |---|---|
//! | `rename L to NEW` | those verdicts, no conflict, and `complete` exactly when no site is doubtful |
//! | `rename L to NEW incomplete` | the same, but not `complete` |
//! | `rename L to NEW refused KIND [at M]` | a conflict of that kind, at that marker |
//! | `uses L` | the verdicts alone |
//! | `add PARAMETER=ARGUMENT to L` | a complete plan that gives the function this parameter |
//! | `result TEXT` | that the text is in a file, or is a path, after the last `rename` or `add` |
//! | `gap KIND` | such a gap in the coverage of the last `rename` or `uses` |
//! | `find SELECTOR is L` | that the selector means the symbol at the marker |
//! | `find SELECTOR lists NAME...` | an error with these among its candidates |
//! | `set NAME VALUE` | nothing: it sets a variable, with `$OUTSIDE` for the folder of outside files |
//!
//! A file under `outside/` is written beside the project. One under `ignored/` is written into the
//! project without that prefix, and is left out of its scan. No toolchain is ever visible.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use purlin_graph::Graph;
use purlin_text::{ListedFile, RelPath, Root, Snapshot};
use tempfile::TempDir;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    /// CRLF and a byte order mark.
    Windows,
}

pub struct Marker {
    pub label: String,
    pub path: String,
    pub offset: usize,
}

pub struct Case {
    pub directives: Vec<String>,
    pub markers: Vec<Marker>,
    pub snapshot: Snapshot,
    variables: BTreeMap<String, String>,
    _folder: TempDir,
}

impl Case {
    pub fn read(path: &Path, style: Style) -> Self {
        let source = fs::read_to_string(path).unwrap();
        let mut sections = source.split("\n-- ");
        let header =
            sections.next().unwrap().lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let (settings, directives): (Vec<_>, Vec<_>) =
            header.map(str::to_owned).partition(|it| it.starts_with("set "));

        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let root = top.join("project");
        fs::create_dir(&root).unwrap();
        let mut markers = Vec::new();
        let mut files = Vec::new();
        for section in sections {
            let (name, marked) = section.split_once(" --").unwrap();
            let marked = format!("{}\n", marked.trim_start_matches('\n').trim_end_matches('\n'));
            let text = match style {
                Style::Plain => unmark(name, &marked, &mut markers),
                Style::Windows => {
                    format!("\u{feff}{}", unmark(name, &marked.replace('\n', "\r\n"), &mut markers))
                }
            };
            let on_disk = if name.starts_with("outside/") {
                top.join(name)
            } else {
                root.join(name.trim_start_matches("ignored/"))
            };
            fs::create_dir_all(on_disk.parent().unwrap()).unwrap();
            fs::write(on_disk, &text).unwrap();
            if !name.starts_with("outside/") && !name.starts_with("ignored/") {
                files.push(name);
            }
        }

        let variable = |setting: &String| {
            let (name, value) = setting["set ".len()..].split_once(' ').unwrap();
            (name.to_owned(), value.replace("$OUTSIDE", top.join("outside").to_str().unwrap()))
        };
        let root = Root::new(root).unwrap();
        let listed = files.iter().map(|name| ListedFile::inspect(&root, RelPath::new(name), false)).collect();
        let snapshot = Snapshot::of_disk(root, listed);
        Self {
            directives,
            markers,
            snapshot,
            variables: settings.iter().map(variable).collect(),
            _folder: folder,
        }
    }

    /// A graph that has read nothing yet.
    pub fn cold_graph(&self, snapshot: &Snapshot) -> Graph {
        Graph::new(snapshot.clone(), purlin_languages::all(), self.variables.clone())
    }

    pub fn marker(&self, label: &str) -> &Marker {
        self.markers
            .iter()
            .find(|marker| marker.label == label)
            .unwrap_or_else(|| panic!("no marker «{label}»"))
    }
}

fn unmark(path: &str, marked: &str, markers: &mut Vec<Marker>) -> String {
    let mut pieces = marked.split('«');
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (labels, rest) = piece.split_once('»').unwrap();
        let marker =
            |label: &str| Marker { label: label.to_owned(), path: path.to_owned(), offset: text.len() };
        markers.extend(labels.split(' ').map(marker));
        text.push_str(rest);
    }
    text
}
