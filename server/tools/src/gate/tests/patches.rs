//! Patches between texts that are made at random.

use diffy::DiffOptions;
use fastrand::Rng;

use super::*;
use purlin_fuzzing::{cases, mangled, one_of};

/// Few enough to repeat, and some are like the lines of a patch.
const LINES: &[&str] =
    &["a", "a", "ab", "b", "", " ", "é", "-- a/f", "++ b/f", "@@ -1 +1 @@", "\\ c", "diff --git a/f b/f"];

/// A text, another, and the patch from one to the other.
fn revision(random: &mut Rng) -> [String; 3] {
    let mut lines: Vec<_> = (0..random.u8(1..16)).map(|_| one_of(random, LINES)).collect();
    let old = lines.join("\n") + one_of(random, &["\n", "\n", "\n", "z"]);
    for _ in 0..random.u8(..3) {
        let at = random.usize(..=lines.len());
        lines.drain(at..lines.len().min(at + random.usize(..3)));
        lines.splice(at..at, (0..random.u8(..3)).map(|_| one_of(random, LINES)));
    }
    lines.insert(random.usize(..=lines.len()), "new");
    let new = lines.join("\n") + one_of(random, &["\n", "\n", "\n", "z"]);
    let mut options = DiffOptions::new();
    options.set_context_len(random.usize(..4)).set_original_filename("a/f").set_modified_filename("b/f");
    let patch = one_of(random, &["", "diff --git a/f b/f\n"]).to_owned()
        + &options.create_patch(&old, &new).to_string();
    [old, new, patch]
}

impl Project {
    async fn patch(&self, old: &str, patch: &str) -> Result<String, String> {
        self.write("f", old);
        *self.memory.lock() = Memory::default();
        self.call("apply_patch", json!({"patch": patch})).await
    }
}

#[tokio::test]
async fn a_patch_turns_its_old_text_into_its_new_one() {
    let project = Project::new(&[]);
    for mut random in cases(150) {
        let [old, new, patch] = revision(&mut random);
        let ending = if old.contains('\n') { one_of(&mut random, &["\n", "\r\n"]) } else { "\n" };
        let mark = one_of(&mut random, &["", "\u{feff}"]);
        let [old, new] = [old, new].map(|text| mark.to_owned() + &text.replace('\n', ending));
        let result = project.patch(&old, &patch).await;
        assert_eq!(result.map(|_| project.text("f")), Ok(new), "{old:?}\n{patch}");
    }
}

#[tokio::test]
async fn a_mangled_patch_is_applied_or_changes_nothing() {
    for mut random in cases(150) {
        let (project, [old, _, patch]) = (Project::new(&[]), revision(&mut random));
        let noise = ["\n", "\r", " ", "+", "-", "@", ",", "0", "\\", "é", "\"", "18446744073709551615"];
        let patch = mangled(&mut random, patch, &noise);
        if let Err(error) = project.patch(&old, &patch).await {
            assert!(!error.contains("crashed"), "{error}\n{patch}");
            assert_eq!(
                (project.text("f"), fs::read_dir(project.place("")).unwrap().count()),
                (old, 1),
                "{patch}"
            );
        }
    }
}
