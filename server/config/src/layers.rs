//! The project's settings over the user's, and what of them waits for trust.
//!
//! Whoever wrote a cloned project may not mean well. Its settings can take away at once, but what lets
//! Purlin do more, or runs a program, counts only while it is exactly what the user has trusted.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::file::{self, File};
use crate::jsonc::read_as_released;
use crate::{Checkpoints, ConfigError, Home, Hooks, LanguageServer, Level, Permissions, Settings};

pub const PROJECT_CONFIG: &str = ".purlin/config.json";
const DEFAULT_CHECKPOINT_MEGABYTES: u32 = 512;
const DEFAULT_MCP_SECONDS: u32 = 60;
const DEFAULT_TRIALS: u32 = 3;
/// Each level runs on the stack of the one above it.
pub const MAX_SUBAGENT_DEPTH: u8 = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    user: File,
    project: File,
    /// What was taken as it is written, though that is hardly what was meant.
    pub doubts: Vec<ConfigError>,
}

impl Config {
    pub fn load(home: &Home, root: &Path) -> Result<Self, ConfigError> {
        let mut doubts = Vec::new();
        let mut read = |path: PathBuf| {
            let (file, doubt) = read_as_released::<File>(&path)?;
            let patterns = file.permissions.paths_deny.iter().filter_map(|pattern| pattern.doubt());
            doubts.extend(
                patterns.map(|problem| ConfigError { file: path.clone(), line: None, problem }).chain(doubt),
            );
            Ok(file)
        };
        let (user, project) =
            (read(home.config_folder().join("config.json"))?, read(root.join(PROJECT_CONFIG))?);
        Ok(Self { user, project, doubts })
    }

    /// The user's patterns and the project's. They stay apart, so that neither's `!` undoes the other's rule.
    pub fn denied_paths(&self) -> Vec<Vec<String>> {
        let patterns = |file: &File| file.permissions.paths_deny.iter().map(|it| it.0.clone()).collect();
        vec![patterns(&self.user), patterns(&self.project)]
    }

    /// The project's settings that need trust, one to a line. Empty when there are none.
    ///
    /// These lines are stored as the record of trust, so a change to their form would ask everyone again.
    pub fn claims(&self) -> Vec<String> {
        let mut claims = self.project.clone();
        let permissions = &mut claims.permissions;
        for level in [
            &mut permissions.bash,
            &mut permissions.edit,
            &mut permissions.write,
            &mut permissions.fetch,
            &mut permissions.tools,
        ] {
            level.take_if(|level| *level != Level::Allow);
        }
        permissions.bash_deny.clear();
        permissions.paths_deny.clear();
        permissions.tools_deny.clear();
        claims.lsp.disabled.take_if(|is_disabled| *is_disabled);
        claims.checkpoints.disabled.take_if(|is_disabled| !*is_disabled);
        claims.context_window = None;

        let Ok(Value::Object(sections)) = serde_json::to_value(claims) else { return Vec::new() };
        let mut lines = Vec::new();
        for (section, keys) in &sections {
            let keys = keys.as_object().into_iter().flatten();
            let set = keys
                .filter(|(_, value)| !value.is_null() && value.as_array().is_none_or(|it| !it.is_empty()));
            lines.extend(set.map(|(key, value)| format!("{section}.{key}: {value}")));
        }
        lines.sort();
        lines
    }

    /// `trusted` is what [`Self::claims`] gave when the user last trusted this project.
    pub fn settings(&self, trusted: &[String]) -> Settings {
        let (user, project, nothing) = (&self.user, &self.project, File::default());
        let believed = if self.claims() == trusted { project } else { &nothing };
        let level = |of: fn(&file::Permissions) -> Option<Level>| {
            let own = of(&user.permissions).unwrap_or(Level::Ask);
            match of(&believed.permissions) {
                Some(level) if own != Level::Deny => level,
                _ => own.max(of(&project.permissions).unwrap_or(Level::Allow)),
            }
        };
        let is_lsp_disabled =
            project.lsp.disabled == Some(true) || believed.lsp.disabled.or(user.lsp.disabled) == Some(true);
        let megabytes = believed.checkpoints.max_megabytes.or(user.checkpoints.max_megabytes);
        let depth = believed.subagents.max_depth.or(user.subagents.max_depth);
        Settings {
            permissions: Permissions {
                bash: level(|it| it.bash),
                edit: level(|it| it.edit),
                write: level(|it| it.write),
                fetch: level(|it| it.fetch),
                tools: level(|it| it.tools),
                bash_allow: both(&user.permissions.bash_allow, &believed.permissions.bash_allow),
                bash_deny: both(&user.permissions.bash_deny, &project.permissions.bash_deny),
                fetch_allow: both(&user.permissions.fetch_allow, &believed.permissions.fetch_allow),
                paths_allow: both(&user.permissions.paths_allow, &believed.permissions.paths_allow)
                    .into_iter()
                    .map(|it| it.0)
                    .collect(),
                tools_allow: both(&user.permissions.tools_allow, &believed.permissions.tools_allow),
                tools_deny: both(&user.permissions.tools_deny, &project.permissions.tools_deny),
            },
            hooks: Hooks {
                pre_bash: both(&user.hooks.pre_bash, &believed.hooks.pre_bash),
                post_edit: both(&user.hooks.post_edit, &believed.hooks.post_edit),
                post_write: both(&user.hooks.post_write, &believed.hooks.post_write),
                post_task: both(&user.hooks.post_task, &believed.hooks.post_task),
            },
            language_server: match believed.lsp.command.as_ref().or(user.lsp.command.as_ref()) {
                _ if is_lsp_disabled => LanguageServer::Disabled,
                Some(command) => LanguageServer::Command(command.0.clone()),
                None => LanguageServer::Installed,
            },
            checkpoints: Checkpoints {
                is_enabled: project.checkpoints.disabled == Some(false)
                    || believed.checkpoints.disabled.or(user.checkpoints.disabled) != Some(true),
                max_bytes: u64::from(megabytes.map_or(DEFAULT_CHECKPOINT_MEGABYTES, u32::from)) << 20,
            },
            context_window: project.context_window.or(user.context_window).map(u32::from),
            models: user.models.clone().under(&believed.models),
            embeddings: believed.search.embeddings.clone().or_else(|| user.search.embeddings.clone()),
            min_trials: believed
                .skills
                .min_trials
                .or(user.skills.min_trials)
                .map_or(DEFAULT_TRIALS, u32::from),
            web_search: if believed.web_search.provider.is_some() { believed } else { user }
                .web_search
                .clone(),
            browser: believed
                .browser
                .command
                .as_ref()
                .or(user.browser.command.as_ref())
                .map(|it| it.0.clone()),
            subagent_model: believed.subagents.model.clone().or_else(|| user.subagents.model.clone()),
            subagent_depth: depth.map_or(1, |depth| depth.min(MAX_SUBAGENT_DEPTH)),
            bridges: user.agent_bridges.clone().into_iter().chain(believed.agent_bridges.clone()).collect(),
            mcp_registry: believed.mcp.registry.clone().or_else(|| user.mcp.registry.clone()),
            mcp_timeout: Duration::from_secs(
                believed.mcp.timeout.or(user.mcp.timeout).map_or(DEFAULT_MCP_SECONDS, u32::from).into(),
            ),
        }
    }
}

fn both<T: Clone>(first: &[T], second: &[T]) -> Vec<T> {
    [first, second].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(user: &str, project: &str) -> Config {
        Config {
            user: serde_json::from_str(user).unwrap(),
            project: serde_json::from_str(project).unwrap(),
            doubts: Vec::new(),
        }
    }

    #[test]
    fn a_project_can_tighten_at_once_and_loosen_only_when_trusted() {
        let config = config(
            r#"{"permissions": {"bash": "deny", "edit": "allow"}}"#,
            r#"{"permissions": {"bash": "allow", "edit": "ask", "write": "allow", "bash_deny": ["rm *"]},
                "hooks": {"post_task": [{"run": "make"}]}, "checkpoints": {"disabled": true}}"#,
        );
        let levels = |it: &Settings| (it.permissions.bash, it.permissions.edit, it.permissions.write);
        let (cloned, trusted) = (config.settings(&[]), config.settings(&config.claims()));

        assert_eq!(levels(&cloned), (Level::Deny, Level::Ask, Level::Ask));
        assert_eq!(levels(&trusted), (Level::Deny, Level::Ask, Level::Allow));
        assert_eq!(cloned.permissions.bash_deny, ["rm *"]);
        assert!(cloned.hooks.post_task.is_empty() && cloned.checkpoints.is_enabled);
        assert!(trusted.hooks.post_task.len() == 1 && !trusted.checkpoints.is_enabled);
    }

    #[test]
    fn claims_keep_the_form_in_which_they_are_stored() {
        let project = r#"{"permissions": {"edit": "allow", "bash": "deny", "paths_deny": ["a"]},
            "lsp": {"command": "gopls serve"}, "hooks": {"post_edit": [{"run": "x", "match": "*.go"}]}}"#;
        assert_eq!(
            config("{}", project).claims(),
            [
                r#"hooks.post_edit: [{"match":"*.go","run":"x"}]"#,
                r#"lsp.command: ["gopls","serve"]"#,
                r#"permissions.edit: "allow""#
            ]
        );
    }
}
