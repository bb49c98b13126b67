//! A limit in docs/limits.md links to its source, with the constant's name as the link's title.

use super::{read, rows};

const UNITS: [(&str, u64); 8] = [
    ("KiB", 1 << 10),
    ("MiB", 1 << 20),
    ("GiB", 1 << 30),
    ("kB", 1_000),
    ("MB", 1_000_000),
    ("minute", 60),
    ("hour", 3_600),
    ("year", 365 * 86_400),
];

/// Each number in a cell, in bytes or seconds if a unit follows it.
fn amounts(cell: &str) -> Vec<u64> {
    let words: Vec<_> = cell.split(' ').chain([""]).collect();
    let amount = |pair: &[&str]| {
        let unit = UNITS.iter().find(|(name, _)| pair[1].starts_with(name)).map_or(1, |it| it.1);
        Some(pair[0].trim_end_matches(';').replace(',', "").parse::<u64>().ok()? * unit)
    };
    words.windows(2).filter_map(amount).collect()
}

/// Of a product or a shift of numbers and the file's other constants, which may be a number of seconds.
fn value(source: &str, name: &str) -> Option<u64> {
    let (_, rest) = source.split_once(&format!("const {name}"))?;
    let written = rest.split_once(" = ")?.1.split_once(';')?.0;
    let written = written.trim_start_matches("Duration::from_secs(").trim_end_matches(')');
    let (factors, shift) = written.split_once(" << ").unwrap_or((written, "0"));
    let factor = |word: &str| word.replace('_', "").parse().ok().or_else(|| value(source, word));
    Some(factors.split(" * ").map(factor).product::<Option<u64>>()? << shift.parse::<u32>().ok()?)
}

#[test]
fn each_limit_is_what_the_code_has() {
    let (page, mut wrong, mut compared) = (read("docs/limits.md"), Vec::new(), 0);
    for row in rows(&page) {
        let Some((stated, link)) = row.get(1).and_then(|it| it.strip_prefix('[')?.split_once("](../")) else {
            continue;
        };
        let (path, name) = link.trim_end_matches("\")").split_once(" \"").unwrap();
        let actual = value(&read(path), name);
        if actual.is_none_or(|it| !amounts(stated).contains(&it)) {
            wrong.push(format!("{path} has {name} = {actual:?}, not {stated}"));
        }
        compared += 1;
    }
    assert!(wrong.is_empty() && compared > 100, "of {compared}: {wrong:#?}");
}
