//! Drawing symbols from the oracle's list.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::oracle::Declaration;

pub struct Drawn<'d> {
    pub declaration: &'d Declaration,
    /// Another declaration has the same name.
    pub is_shared: bool,
}

/// Takes shared and unique names in turn, and within each the kinds in turn, for as long as they last.
/// A smaller sample is the start of a larger one.
pub fn draw(declarations: &[Declaration], seed: u64, count: usize) -> Vec<Drawn<'_>> {
    let mut bearers = BTreeMap::<&str, usize>::new();
    for declaration in declarations {
        *bearers.entry(&declaration.name).or_default() += 1;
    }
    let mut drawn: Vec<_> =
        declarations.iter().map(|it| Drawn { declaration: it, is_shared: bearers[&*it.name] > 1 }).collect();
    drawn.sort_by_cached_key(|it| xxh3_64_with_seed(it.declaration.token.to_string().as_bytes(), seed));
    let by_kind = in_turns(drawn, |it| (it.is_shared, &it.declaration.kind));
    in_turns(by_kind, |it| it.is_shared).into_iter().take(count).collect()
}

/// The first of each group, then the second of each, and so on.
fn in_turns<T, Group: Ord>(items: Vec<T>, group_of: impl Fn(&T) -> Group) -> Vec<T> {
    let mut taken = BTreeMap::<Group, usize>::new();
    let with_turn = |item| (*taken.entry(group_of(&item)).and_modify(|it| *it += 1).or_default(), item);
    let mut items: Vec<_> = items.into_iter().map(with_turn).collect();
    items.sort_by_key(|(turn, _)| *turn);
    items.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::Token;

    /// One in ten is a type, and one in seven shares its name.
    fn declarations() -> Vec<Declaration> {
        let declaration = |line| Declaration {
            token: Token { path: "a".to_owned(), line, column: 1 },
            name: if line % 7 == 0 { "shared".to_owned() } else { format!("unique{line}") },
            kind: if line % 10 == 0 { "type" } else { "parameter" }.to_owned(),
        };
        (1..1000).map(declaration).collect()
    }

    #[test]
    fn rare_kinds_and_shared_names_get_an_equal_part() {
        let declarations = declarations();
        let drawn = draw(&declarations, 1, 40);
        assert_eq!(drawn.iter().filter(|it| it.declaration.name == "shared").count(), 20);
        assert_eq!(drawn.iter().filter(|it| it.declaration.kind == "type").count(), 20);
    }

    #[test]
    fn the_seed_alone_decides_the_order() {
        let declarations = declarations();
        let lines = |seed, count| -> Vec<_> {
            draw(&declarations, seed, count).iter().map(|it| it.declaration.token.line).collect()
        };
        assert_eq!(lines(1, 10), lines(1, 40)[..10]);
        assert_ne!(lines(1, 10), lines(2, 10));
    }
}
