//! Build constraints: which files can be in one build together.

use purlin_graph::SourceFile;
use purlin_graph::facts::Name;

use super::rules::GoRules;

const UNIX_SYSTEMS: &str =
    "aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris";
const OTHER_SYSTEMS: &str = "js nacl plan9 wasip1 windows zos";
const ARCHITECTURES: &str =
    "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64 wasm";
/// With more tags of their own than this, two files are assumed to fit together.
const MAX_FREE_TAGS: usize = 8;

fn is_one_of(list: &str, tag: &str) -> bool {
    list.split(' ').any(|listed| listed == tag)
}

fn is_system(tag: &str) -> bool {
    is_one_of(UNIX_SYSTEMS, tag) || is_one_of(OTHER_SYSTEMS, tag)
}

/// One constraint for what a file's name and its `//go:build` line say.
pub fn condition(file_name: &str, constraint: Option<&str>) -> Option<Name> {
    let stem = file_name.trim_end_matches(".go");
    let mut suffixes = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect::<Vec<_>>();
    let architecture = suffixes.pop_if(|tag| is_one_of(ARCHITECTURES, tag));
    let system = suffixes.pop_if(|tag| is_system(tag));
    let terms: Vec<_> =
        [constraint, system, architecture].into_iter().flatten().map(|term| format!("({term})")).collect();
    (!terms.is_empty()).then(|| terms.join("&&").into())
}

/// Whether the file is a program or a note that no build of its folder includes.
pub fn is_ignored(condition: Option<&str>) -> bool {
    condition
        .is_some_and(|condition| tags(condition).any(|tag| tag == "ignore") && !condition.contains("!ignore"))
}

/// Whether the most common build, with no tags given, includes the file.
pub fn is_default(file: &SourceFile) -> bool {
    file.facts().condition.as_deref().is_none_or(holds_by_default)
}

/// The same, judging by the file's name alone.
pub fn is_default_name(file_name: &str) -> bool {
    condition(file_name, None).as_deref().is_none_or(holds_by_default)
}

fn holds_by_default(condition: &str) -> bool {
    let build = Build { system: "linux", architecture: "amd64", tags: vec!["cgo", "gc"] };
    evaluate(condition, &|tag| build.has(tag) || tag.starts_with("go1"))
}

impl<'g> GoRules<'g> {
    pub fn can_share_a_build(&self, a: &'g SourceFile, b: &'g SourceFile) -> bool {
        match (a.facts().condition.as_deref(), b.facts().condition.as_deref()) {
            (Some(ours), Some(theirs)) if ours != theirs => {
                self.shared_builds.get((ours, theirs), || is_satisfiable(&format!("{ours}&&{theirs}")))
            }
            _ => true,
        }
    }
}

fn is_satisfiable(condition: &str) -> bool {
    let mut named: Vec<_> = tags(condition).collect();
    named.sort_unstable();
    named.dedup();
    let among = |test: fn(&str) -> bool| named.iter().copied().filter(move |tag| test(tag));
    let free: Vec<_> =
        among(|tag| !is_system(tag) && !is_one_of(ARCHITECTURES, tag) && tag != "unix").collect();
    // The values that the condition does not name behave alike, so one stands for them all.
    let mut systems = among(is_system).chain(["hurd", ""]);
    free.len() > MAX_FREE_TAGS
        || systems.any(|system| {
            among(|tag| is_one_of(ARCHITECTURES, tag)).chain([""]).any(|architecture| {
                (0..1_u32 << free.len()).any(|choice| {
                    let tags =
                        free.iter().zip(0..).filter(|(_, bit)| choice >> bit & 1 == 1).map(|(tag, _)| *tag);
                    let build = Build { system, architecture, tags: tags.collect() };
                    evaluate(condition, &|tag| build.has(tag))
                })
            })
        })
}

struct Build<'c> {
    system: &'c str,
    architecture: &'c str,
    tags: Vec<&'c str>,
}

impl Build<'_> {
    fn has(&self, tag: &str) -> bool {
        [self.system, self.architecture].contains(&tag)
            || self.tags.contains(&tag)
            || (tag == "unix" && is_one_of(UNIX_SYSTEMS, self.system))
    }
}

fn is_in_tag(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

fn tags(condition: &str) -> impl Iterator<Item = &str> {
    condition.split(|character| !is_in_tag(character)).filter(|tag| !tag.is_empty())
}

/// The value so far of one level of parentheses.
#[derive(Clone, Copy)]
struct Level {
    any_earlier: bool,
    all_current: bool,
    is_negated: bool,
}

fn evaluate(mut condition: &str, holds: &dyn Fn(&str) -> bool) -> bool {
    let fresh = Level { any_earlier: false, all_current: true, is_negated: false };
    let (mut level, mut outer) = (fresh, Vec::new());
    while let Some(first) = condition.chars().next() {
        let tag_length = condition.find(|character| !is_in_tag(character)).unwrap_or(condition.len());
        let (token, rest) = condition.split_at(tag_length.max(first.len_utf8()));
        condition = rest;
        let operand = match token {
            "!" => {
                level.is_negated ^= true;
                None
            }
            "(" => {
                outer.push(std::mem::replace(&mut level, fresh));
                None
            }
            ")" => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or(fresh));
                Some(inner.any_earlier || inner.all_current)
            }
            "|" => {
                level = Level { any_earlier: level.any_earlier || level.all_current, ..fresh };
                condition = condition.trim_start_matches('|');
                None
            }
            tag => (tag_length > 0).then(|| holds(tag)),
        };
        if let Some(value) = operand {
            level.all_current &= value != std::mem::take(&mut level.is_negated);
        }
    }
    level.any_earlier || level.all_current
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_and_a_constraint_make_one_condition() {
        assert_eq!(condition("a_linux_arm64_test.go", Some("x || y")).unwrap(), "(x || y)&&(linux)&&(arm64)");
        assert_eq!(condition("linux.go", None), None);
    }

    #[test]
    fn conditions_exclude_each_other_by_logic_and_by_platform() {
        for possible in ["(unix)&&(linux)", "(a || b)&&(!a)", "(!linux)&&(!windows)", "!(a && b) && a"] {
            assert!(is_satisfiable(possible), "{possible}");
        }
        for impossible in ["(unix)&&(windows)", "(linux)&&(darwin)", "(a && b)&&(!a || !b)", "!(a || b) && a"]
        {
            assert!(!is_satisfiable(impossible), "{impossible}");
        }
    }
}
