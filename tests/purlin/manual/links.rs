//! Every link in the manual leads somewhere, and every page can be reached.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{checkout, pages, read};

/// Outside code blocks, and without those to the web. Each is a file and an anchor, which may be empty.
fn links(page: &Path, text: &str) -> Vec<(PathBuf, String)> {
    let targets = text.split("```").step_by(2).flat_map(|prose| prose.split('`').step_by(2));
    let targets =
        targets.flat_map(|prose| prose.split("](").skip(1)).filter_map(|it| it.split([')', ' ']).next());
    let place = |target: &str| {
        let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
        (if file.is_empty() { page.to_owned() } else { page.with_file_name(file) }, anchor.to_owned())
    };
    targets.filter(|target| !target.contains("://")).map(place).collect()
}

/// As GitHub makes one of a heading.
fn anchor(heading: &str) -> String {
    let kept = heading
        .trim_start_matches('#')
        .trim()
        .chars()
        .filter(|it| it.is_alphanumeric() || " -_".contains(*it));
    kept.collect::<String>().replace(' ', "-").to_lowercase()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for (page, text) in pages() {
        for (file, wanted) in links(&page, &text) {
            let has_heading =
                || read(&file).lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            if !file.exists() || !(wanted.is_empty() || has_heading()) {
                broken.push(format!("{}: {}#{wanted}", page.display(), file.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_readme_or_the_page_on_languages_links_to_every_page() {
    let indexes = ["README.md", "docs/languages.md"].map(|it| checkout().join(it));
    let linked: BTreeSet<_> = indexes.iter().flat_map(|it| links(it, &read(it))).map(|it| it.0).collect();
    let lost: Vec<_> = pages().into_iter().map(|it| it.0).filter(|it| !linked.contains(it)).collect();
    assert_eq!(lost, [indexes[0].clone()]);
}
