//! Seeded fuzzing of a skill's header.

use fastrand::Rng;

use super::*;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "---", "\n---\n", "...", "\n", "\r", "\r\n", "\n  ", "\n- ", "\t", " ", ": ", ":", "name", "description", "a", "É",
    "[", "]", "{", "}", ",", "&a ", "*a", "!!str ", "!", "? ", "|", ">", ">-", "|+2", "#", "\"", "'", "\\", "\\u", "\\x",
    "%YAML", "<<", "~", "\u{feff}", "\u{85}", "\u{2028}", "\0", "İ", "“",
];

fn for_each_case(mut check: impl FnMut(&mut Rng)) {
    purlin_fuzzing::cases(3000).for_each(|mut random| check(&mut random));
}

fn noise(random: &mut Rng, most: usize) -> String {
    purlin_fuzzing::noise(random, PIECES, most)
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn whatever_is_accepted_is_a_sound_header_with_any_line_endings() {
    let mut accepted = 0;
    for_each_case(|random| {
        let text = format!("---\n{}description: a{}\n---\nGo.", noise(random, 3), noise(random, 8));
        let header = read(&text, "ship");
        assert_eq!(read(&with_plain_endings(&text).replace('\n', "\r\n"), "ship"), header, "{text:?}");
        if let Ok(Header { name, description }) = header {
            assert!(is_name(&name), "{text:?}");
            assert!(!description.is_empty() && description == on_one_line(&description), "{text:?}");
            accepted += 1;
        }
    });
    assert!(accepted > 0);
}

/// This is how `skill_create` writes one.
#[test]
fn any_description_comes_back_from_its_json_whatever_surrounds_it() {
    let others =
        ["", "tools: [a, {description: b}]\n", "meta:\n  name: x\n", "a: &x [1]\nb: *x\n", "? [k]\n: v\n"];
    for_each_case(|random| {
        let description = format!("{}x", noise(random, 12));
        let [before, after] = [(); 2].map(|()| others[random.usize(..others.len())]);
        let text = format!(
            "---\n{before}name: ship\ndescription: {}\n{after}---\nGo.",
            serde_json::json!(description)
        );
        let expected = Header { name: "ship".into(), description: on_one_line(&description) };
        assert_eq!(read(&text, "other"), Ok(expected), "{text:?}");
    });
}

#[test]
fn aliases_are_never_expanded_and_nesting_takes_no_stack() {
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(9));
    let bomb = format!("k0: &k0 x\n{}", (1..200).map(level).collect::<String>());
    for (fields, is_read) in [
        (bomb, true),
        (format!("k:\n{}x\n", "- ".repeat(17_000)), true),
        (format!("k: {}\n", "[".repeat(34_000)), false),
    ] {
        assert_eq!(read(&format!("---\n{fields}description: a\n---\nGo."), "a").is_ok(), is_read);
    }
}
