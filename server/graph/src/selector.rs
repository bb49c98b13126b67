//! How people name a symbol: by its name and owners, or by a place.

use std::fmt;

use purlin_text::{Position, RelPath};

use crate::QueryError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selector {
    /// `name`, `Type.member`, `package.Type::member`, `Type#member(int,String)`.
    Name {
        written: String,
        /// Outermost first; the last is the symbol's own name. Never empty.
        path: Vec<String>,
        /// The parameter types that pick one overload, without white space.
        parameters: Option<Vec<String>>,
    },
    /// `path:line:column`.
    Position {
        path: RelPath,
        position: Position,
    },
    Offset {
        path: RelPath,
        offset: usize,
    },
}

impl Selector {
    pub fn parse(written: &str) -> Result<Self, QueryError> {
        let written = written.trim();
        let parsed = Self::parse_position(written).or_else(|| Self::parse_name(written));
        parsed.ok_or_else(|| QueryError::MalformedSelector { selector: written.to_owned() })
    }

    fn parse_position(written: &str) -> Option<Self> {
        let (rest, column) = written.rsplit_once(':')?;
        let (path, line) = rest.rsplit_once(':')?;
        let position = Position { line: line.parse().ok()?, column: column.parse().ok()? };
        Some(Selector::Position { path: RelPath::new(path), position })
    }

    fn parse_name(written: &str) -> Option<Self> {
        let (names, parameters) = match written.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
            Some((names, parameters)) => (names, Some(split_parameters(parameters))),
            None => (written, None),
        };
        // An owner may be written as a receiver is, `(*Box[T])`, and `#` after a dot starts a private name.
        let names = without_type_arguments(names).replace(['(', '*', ')'], "").replace("::", ".");
        let path: Vec<_> = names.split(['.', '/', '\\']).flat_map(split_at_hash).map(str::to_owned).collect();
        let is_name =
            |name: &String| !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c == ':');
        path.iter().all(is_name).then(|| Selector::Name { written: written.to_owned(), path, parameters })
    }
}

fn without_type_arguments(names: &str) -> String {
    let mut nesting = 0;
    let is_outside = |character: &char| {
        nesting += i32::from(matches!(character, '<' | '['));
        let is_outside = nesting == 0;
        nesting -= i32::from(matches!(character, '>' | ']'));
        is_outside
    };
    names.chars().filter(is_outside).collect()
}

fn split_at_hash(segment: &str) -> Vec<&str> {
    match segment.split_once('#') {
        Some((owner, member)) if !owner.is_empty() => vec![owner, member],
        _ => vec![segment],
    }
}

fn split_parameters(list: &str) -> Vec<String> {
    let mut nesting = 0;
    let is_separator = |character| {
        nesting += i32::from(matches!(character, '<' | '[')) - i32::from(matches!(character, '>' | ']'));
        character == ',' && nesting == 0
    };
    let types = list.split(is_separator).map(|written| written.split_whitespace().collect::<String>());
    types.filter(|written| !written.is_empty()).collect()
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Selector::Name { written, .. } => formatter.write_str(written),
            Selector::Position { path, position } => {
                write!(formatter, "{path}:{}:{}", position.line, position.column)
            }
            Selector::Offset { path, offset } => write!(formatter, "byte {offset} of {path}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn seeded() -> ProptestConfig {
        let setting = |variable, default| std::env::var(variable).map_or(default, |it| it.parse().unwrap());
        ProptestConfig {
            cases: setting("PURLIN_FUZZ_CASES", 2000),
            rng_seed: RngSeed::Fixed(setting("PURLIN_FUZZ_SEED", 1).into()),
            failure_persistence: None,
            ..ProptestConfig::default()
        }
    }

    fn any_text() -> impl Strategy<Value = String> {
        let pieces =
            "a|T|é|漢|😀|0|7|4294967296|.|..|:|::|#|/|\\|(|)|<|>|[|]|*|,|$|+| |\n|\0|\u{a0}|\u{feff}";
        let piece = select(pieces.split('|').collect::<Vec<_>>());
        proptest::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_is_a_place_a_path_of_names_or_refused(written in any_text()) {
            match Selector::parse(&written) {
                Ok(Selector::Name { path, parameters, .. }) => {
                    prop_assert!(!path.is_empty());
                    for part in path.iter().chain(parameters.iter().flatten()) {
                        prop_assert!(!part.is_empty() && !part.contains(char::is_whitespace));
                    }
                }
                Ok(_) => prop_assert!(written.matches(':').count() >= 2),
                Err(error) => prop_assert!(error.to_string().contains(written.trim())),
            }
        }

        #[test]
        fn any_file_name_can_stand_in_a_place(name in any_text(), line: u32, column: u32) {
            let path = format!("a{name}");
            let place = Selector::Position { path: RelPath::new(&path), position: Position { line, column } };
            prop_assert_eq!(Selector::parse(&format!("{path}:{line}:{column}")), Ok(place));
        }

        #[test]
        fn a_path_is_read_back_however_it_is_written(
            owners in proptest::collection::vec((
                select(&["a", "Größe", "漢", "_1", "$b"][..]),
                select(&["", "<K, V>", "[T]", "<a.B<C[]>>"][..]),
                select(&[".", "::", "/", "\\"][..]),
            ), 0..4),
            types in proptest::collection::vec(select(&["int", "a.B", "Map<K,V>", "T[]", "char*"][..]), 0..4),
        ) {
            let qualifier: String = owners.iter().flat_map(|it| [it.0, it.1, it.2]).collect();
            let (path, parameters) = name(&format!("{qualifier}m({})", types.join(", ")));
            prop_assert_eq!(path, owners.iter().map(|it| it.0).chain(["m"]).collect::<Vec<_>>().join(" "));
            prop_assert_eq!(parameters.unwrap(), types);
        }
    }

    fn name(written: &str) -> (String, Option<Vec<String>>) {
        match Selector::parse(written).unwrap() {
            Selector::Name { path, parameters, .. } => (path.join(" "), parameters),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn every_separator_gives_the_same_path() {
        for written in ["a.T.m", "a::T::m", "a/T#m", " a.(*T).m ", "a.*T[K, V].m", "a::T<U<V>>::m"] {
            assert_eq!(name(written), ("a T m".to_owned(), None));
        }
        assert_eq!(name("T.#m").0, "T #m");
    }

    #[test]
    fn parameters_split_outside_brackets() {
        assert_eq!(name("T.m(Map<K, V>, int)").1.unwrap(), ["Map<K,V>", "int"]);
        assert_eq!(name("T.m()").1, Some(Vec::new()));
    }

    #[test]
    fn a_place_has_two_numbers() {
        let position = Position { line: 3, column: 14 };
        assert_eq!(
            Selector::parse("a b.go:3:14"),
            Ok(Selector::Position { path: RelPath::new("a b.go"), position })
        );
        for written in ["", "a..b", "a b", "a.go:3", "T."] {
            assert!(
                matches!(Selector::parse(written), Err(QueryError::MalformedSelector { .. })),
                "{written}"
            );
        }
    }
}
