//! Ranking a list of short texts by their words, in memory.

use parking_lot::Mutex;
use rusqlite::{Connection, params};

/// Its texts come as terms with spaces between them.
pub struct WordIndex(Mutex<Connection>);

impl WordIndex {
    /// Each entry is a title and a body.
    pub fn of(entries: impl Iterator<Item = (String, String)>) -> Self {
        let build = || {
            let mut connection = Connection::open_in_memory()?;
            let transaction = connection.transaction()?;
            transaction.execute_batch("CREATE VIRTUAL TABLE words USING fts5(title, body, content = '')")?;
            let mut insert =
                transaction.prepare("INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)")?;
            for ((title, body), index) in entries.zip(0u32..) {
                insert.execute(params![index, title, body])?;
            }
            drop(insert);
            transaction.commit().map(|()| connection)
        };
        Self(Mutex::new(build().expect("there is memory for an index")))
    }

    /// The places in the list of the entries with any of `terms`, the best first.
    pub fn best(&self, terms: &[String], limit: u32) -> Vec<usize> {
        let select = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words, 4, 1), rowid LIMIT ?";
        let connection = self.0.lock();
        let found = connection.prepare_cached(select).and_then(|mut select| {
            select
                .query_map(params![any_of(terms), limit], |row| row.get::<_, u32>(0).map(|it| it as usize))?
                .collect()
        });
        found.expect("the query is well formed")
    }
}

/// An FTS5 query in which each term is a string, so that nothing in it is syntax. With none, it matches nothing.
pub(crate) fn any_of(terms: &[String]) -> String {
    let quoted: Vec<_> = terms.iter().map(|term| term.replace(['"', '\0'], " ")).collect();
    format!("\"{}\"", quoted.join("\" OR \""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_counts_most_and_no_term_is_syntax() {
        let entries = [("other", "near"), ("near", "other"), ("a", "b"), ("c", "d"), ("e", "f")];
        let index = WordIndex::of(entries.into_iter().map(|(title, body)| (title.into(), body.into())));
        assert_eq!(index.best(&["NEAR", "\"", "x*", "(", "title:a\0"].map(str::to_owned), 5), [1, 0]);
        assert_eq!(index.best(&[], 5), [0; 0]);
    }
}
