//! Searches of a large catalog, as `capability_search` makes them.

use std::fs;
use std::time::Instant;

use purlin_config::{Environment, Home};
use purlin_extensions::Capabilities;
use purlin_text::Root;
use purlin_tools::Catalog;
use purlin_workspace::Workspace;

use crate::Result;

/// So few that every query matches most of the catalog, which is the slow case.
const WORDS: &str = "deploy cache migrate release audit invoice render schema queue backup profile translate \
    upgrade monitor export import cluster secret billing report mobile search stream notify archive";

/// Writes the skills into the working folder, and prints the microseconds of each search.
pub fn measure(skills: usize) -> Result<()> {
    let (words, mut random) = (WORDS.split(' ').collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    let mut some = |count| (0..count).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>();
    for number in 0..skills {
        let folder = format!(".agents/skills/{}-{number}", some(2).join("-"));
        fs::create_dir_all(&folder)?;
        fs::write(
            folder + "/SKILL.md",
            format!("---\ndescription: {}\n---\n{}\n", some(15).join(" "), some(200).join(" ")),
        )?;
    }
    let environment = Environment::from_process();
    let workspace = Workspace::open(Root::new(".")?, &Home::locate(&environment)?, environment.clone())?;
    let catalog = Capabilities::new(workspace.into(), Vec::new);
    // A task's priming has read and indexed the catalog before its model can search.
    catalog.describe("deploy");
    for _ in 0..100 {
        let (query, started) = (some(4).join(" "), Instant::now());
        if catalog.describe(&query).is_empty() {
            return Err(format!("nothing was found for {query}").into());
        }
        println!("{} 0", started.elapsed().as_micros());
    }
    Ok(())
}
