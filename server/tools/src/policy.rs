//! What the user's rules say of an edit, a command or a fetch. It decides, and does nothing.

mod grant;
mod named_paths;
mod pattern;

use purlin_config::{Level, Permissions};
use purlin_text::{RelPath, Root};
use reqwest::Url;

pub use grant::Grant;
pub(crate) use named_paths::expand_home;
pub use pattern::matches_name;
pub(crate) use pattern::{matches_path, may_match_command};

use crate::effect::ChangeKind;
use crate::shell::{Script, Word, refuse_unless_it_only_reads};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Ruling {
    Allow,
    /// `always` is what the user may choose to allow from now on.
    Ask {
        always: Vec<Grant>,
    },
    /// No rule and no flag answers this one.
    Insist(String),
    Deny(String),
}

pub(crate) struct Policy<'a> {
    pub permissions: &'a Permissions,
    pub grants: Vec<Grant>,
    /// Unconfined, since a shell line may name any place.
    pub root: Root,
    /// What `~` stands for.
    pub user_home: Option<&'a str>,
    /// Purlin's own folders, when they are within reach.
    pub own_folders: Vec<RelPath>,
}

impl Policy<'_> {
    pub fn change(&self, kind: ChangeKind, paths: &[RelPath]) -> Ruling {
        let (key, level) = match kind {
            ChangeKind::Edit => ("edit", self.permissions.edit),
            ChangeKind::Write | ChangeKind::Inert => ("write", self.permissions.write),
        };
        let wanted: Vec<_> = paths.iter().map(|path| Grant::File(path.to_string())).collect();
        let is_inert = |path: &RelPath| match path.as_str().split('/').collect::<Vec<_>>()[..] {
            [".purlin", "skills", _, file] => {
                kind == ChangeKind::Inert && file.eq_ignore_ascii_case("SKILL.md")
            }
            [".purlin", "plugins", _, "index.mjs" | "package.json"] => kind == ChangeKind::Inert,
            _ => false,
        };
        match (level, paths.iter().filter(|path| !is_inert(path)).find_map(|path| self.why_guarded(path))) {
            (Level::Deny, _) => Ruling::Deny(format!("`permissions.{key}` is \"deny\"")),
            (_, Some(reason)) => Ruling::Insist(reason),
            (Level::Allow, None) => Ruling::Allow,
            _ if wanted.iter().all(|grant| self.grants.contains(grant)) => Ruling::Allow,
            _ => Ruling::Ask { always: if wanted.len() == 1 { wanted } else { Vec::new() } },
        }
    }

    /// For a note or a skill of the user's. With a `guard`, which is the reason, they are always asked.
    pub fn keep(&self, guard: Option<String>) -> Ruling {
        match (self.permissions.write, guard) {
            (Level::Ask | Level::Allow, Some(reason)) => Ruling::Insist(reason),
            (Level::Ask, None) => Ruling::Ask { always: Vec::new() },
            _ => self.change(ChangeKind::Write, &[]),
        }
    }

    /// Whoever can write these can rewrite the rules, or have git run a program.
    fn why_guarded(&self, path: &RelPath) -> Option<String> {
        let is_special = |part: &str| [".git", ".purlin"].iter().any(|name| name.eq_ignore_ascii_case(part));
        let is_inside = |folder: &RelPath| path.is_within(folder);
        (path.as_str().split('/').any(is_special) || self.own_folders.iter().any(is_inside))
            .then(|| format!("{path} belongs to Purlin or to git, where a change is always asked about"))
    }

    pub fn command(&self, script: &Script) -> Ruling {
        if self.permissions.bash == Level::Deny {
            return Ruling::Deny("`permissions.bash` is \"deny\"".to_owned());
        }
        if let Some(reason) = self.permissions.bash_deny.iter().find_map(|rule| pattern::denial(rule, script))
        {
            return Ruling::Deny(reason);
        }
        let named = match named_paths::resolve(script, &self.root, self.user_home) {
            Ok(named) => named,
            Err(denied) => return Ruling::Deny(denied.to_string()),
        };
        if named.is_cut && self.root.denies_anything() {
            return Ruling::Insist("it names too many paths to check them against `paths_deny`".to_owned());
        }
        let guarded = named.paths.iter().find_map(|path| self.why_guarded(path));
        if let Some(reason) = guarded.filter(|_| refuse_unless_it_only_reads(script).is_err()) {
            return Ruling::Insist(reason);
        }
        let unlisted: Vec<_> = script.commands.iter().filter(|words| !self.lists(words)).collect();
        match script.complication {
            _ if self.permissions.bash == Level::Allow => Ruling::Allow,
            Some(_) => Ruling::Ask { always: Vec::new() },
            None if unlisted.is_empty() && self.has_rules() => Ruling::Allow,
            None => {
                Ruling::Ask { always: unlisted.into_iter().map(|words| Grant::for_command(words)).collect() }
            }
        }
    }

    fn has_rules(&self) -> bool {
        !self.permissions.bash_allow.is_empty() || !self.grants.is_empty()
    }

    /// Going to one of the project's folders needs no rule of its own.
    fn lists(&self, words: &[Word]) -> bool {
        let is_inside = |folder: &Word| {
            folder.is_literal()
                && !folder.text.starts_with(['~', '-'])
                && !folder.text.contains("..")
                && self.root.confine(&folder.text).is_ok_and(|it| !it.is_outside())
        };
        matches!(words, [cd, folder] if cd.text == "cd" && is_inside(folder))
            || self.permissions.bash_allow.iter().any(|rule| pattern::allows(rule, words))
            || self.grants.iter().any(|grant| grant.allows(words))
    }

    /// For a tool of an MCP server or a plugin.
    pub fn foreign(&self, tool: &str) -> Ruling {
        let grant = Grant::Tool(tool.to_owned());
        let is_listed = self.permissions.tools_allow.iter().any(|rule| matches_name(rule, tool));
        match self.permissions.tools {
            Level::Deny => Ruling::Deny("`permissions.tools` is \"deny\"".to_owned()),
            Level::Ask if !is_listed && !self.grants.contains(&grant) => Ruling::Ask { always: vec![grant] },
            _ => Ruling::Allow,
        }
    }

    pub fn fetch(&self, url: &Url) -> Ruling {
        let site = Grant::Site(url.origin().ascii_serialization());
        let is_listed = self.permissions.fetch_allow.iter().any(|rule| pattern::matches_url(rule, url));
        match self.permissions.fetch {
            Level::Deny => Ruling::Deny("`permissions.fetch` is \"deny\"".to_owned()),
            Level::Ask if !is_listed && !self.grants.contains(&site) => Ruling::Ask { always: vec![site] },
            _ => Ruling::Allow,
        }
    }

    /// A rule for every host does not count: it was not written with this machine or its network in mind.
    pub fn opens_private_address(&self, url: &Url) -> bool {
        self.permissions
            .fetch_allow
            .iter()
            .any(|rule| pattern::names_a_host(rule) && pattern::matches_url(rule, url))
    }
}

#[cfg(test)]
mod tests;
