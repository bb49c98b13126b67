//! Symbols by a part of their name, quickly enough to ask at each keystroke.
//!
//! A file's names are kept until it changes. One question reads only so many new files, and says if it had to
//! leave some for [`Graph::fill_roster`].

use purlin_text::RelPath;

use crate::{Declared, Graph, QueryError, SourceFile};

/// How much source that is not on the roster one question searches, and how much of that it parses.
const SEARCHED_BYTES: usize = 16 << 20;
const PARSED_BYTES: usize = 512 << 10;

#[derive(Debug, Default)]
pub struct Roster<'g> {
    pub symbols: Vec<(&'g RelPath, &'g Declared)>,
    /// Files that were not read may declare more.
    pub is_partial: bool,
}

impl Graph {
    /// The symbols whose qualified name contains `part`, in any case of its ASCII letters.
    pub fn roster(&self, part: &str) -> Result<Roster<'_>, QueryError> {
        let part = part.to_ascii_lowercase();
        self.query(|_| {
            let (mut files, mut unread): (Vec<_>, Vec<_>) =
                self.sources().project_files().partition(|file| file.is_on_the_roster());
            let mut is_partial = cut_to(&mut unread, SEARCHED_BYTES);
            let spelling = self.for_each_file(&unread, |_, file| {
                let text = file.text().to_ascii_lowercase();
                part.split('.').all(|name| text.contains(name)).then_some(file)
            })?;
            let mut spelling: Vec<_> = spelling.into_iter().flatten().collect();
            is_partial |= cut_to(&mut spelling, PARSED_BYTES);
            files.extend(spelling);

            let matches = self.for_each_file(&files, |_, file| {
                let holds_it = |it: &&Declared| contains(it.name.as_bytes(), part.as_bytes());
                let placed = |declared| Some((file.origin().in_project()?, declared));
                file.declared().iter().filter(holds_it).filter_map(placed).collect::<Vec<_>>()
            })?;
            Ok(Roster { symbols: matches.concat(), is_partial })
        })
    }

    /// Reads every file's names, after which no roster is partial.
    pub fn fill_roster(&self) -> Result<(), QueryError> {
        self.query(|_| {
            let files: Vec<_> = self.sources().project_files().collect();
            self.for_each_file(&files, |_, file| _ = file.declared()).map(drop)
        })
    }
}

/// Says whether any had to go.
fn cut_to(files: &mut Vec<&SourceFile>, mut room: usize) -> bool {
    let count = files.len();
    files.retain(|file| room.checked_sub(file.length()).map(|left| room = left).is_some());
    files.len() < count
}

fn contains(name: &[u8], part: &[u8]) -> bool {
    part.is_empty() || name.windows(part.len()).any(|it| it.eq_ignore_ascii_case(part))
}
