//! The tools that manage plugins.
//!
//! What the user does with them lasts. What a model does holds only while this Purlin runs: one task's consent
//! must not leave a program that starts with every later task.

use std::fs;

use purlin_text::RelPath;
use purlin_tools::{
    Access, Activation, Context, Definition, Effect, Family, Invocation, Keeping, Loading, Need, Tool,
    ToolError, blocking,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Plugin;
use super::install::Install;
use super::shelf::{PROJECT_FOLDER, is_a_name};
use crate::Capabilities;

pub(crate) fn tools() -> Vec<Definition> {
    vec![
        Definition::of::<Install>(),
        Definition::of::<Scaffold>(),
        Definition::of::<Activate>(),
        Definition::of::<Reload>(),
        Definition::of::<Deactivate>(),
        Definition::of::<Remove>(),
    ]
}

/// Starts it unless it runs, and gives what it has to offer.
pub(crate) fn loading(plugin: Plugin, is_anew: bool, context: &Context) -> Result<Loading, ToolError> {
    let (catalog, time_limit) = (context.catalog::<Capabilities>()?, context.settings().mcp_timeout);
    let running = catalog.plugins.find_running(&plugin.name).filter(|_| !is_anew);
    let need = if running.is_some() || !context.has_model() || plugin.is_trusted(context.history()) {
        None
    } else if plugin.is_projects {
        Some(Need::Trust {
            title: format!("Start the plugin {}", plugin.source()),
            command: plugin.words().join(" "),
        })
    } else {
        Some(
            Invocation::words(plugin.words_for_rules())?
                .titled(format!("Start the plugin {}", plugin.name))
                .into(),
        )
    };
    let work = async move {
        let started = match running {
            Some(started) => started,
            None => catalog.plugins.start(&plugin, &catalog.native(), time_limit).await?,
        };
        catalog.look_again();
        Ok(vec![Activation::Reference(started.describe())])
    };
    Ok(Loading { needs: Vec::from_iter(need), work: Box::pin(work) })
}

fn start(name: &str, is_anew: bool, context: &Context) -> Result<Effect, ToolError> {
    let plugin = context.catalog::<Capabilities>()?.plugin(name)?;
    let Loading { needs, work } = loading(plugin.clone(), is_anew, context)?;
    let users_history = (!context.has_model()).then(|| context.history().clone());
    Ok(Effect::act(needs, async move {
        let text = work.await?.into_iter().filter_map(Activation::into_text).collect::<String>();
        if let Some(history) = users_history {
            blocking(move || plugin.set_trusted(true, &history)).await??;
        }
        Ok(text)
    }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Scaffold {
    /// The plugin's.
    name: String,
}

impl Tool for Scaffold {
    const NAME: &'static str = "plugin_scaffold";
    const DESCRIPTION: &'static str = "Write the first files of a new JavaScript plugin for this project.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let name = self.name.trim();
        if !is_a_name(name) {
            return Err(ToolError::invalid(
                Self::NAME,
                "`name` starts with a letter, and is at most 48 letters, digits, `-`, `_` and `.`",
            ));
        }
        if let Ok(other) = context.catalog::<Capabilities>()?.plugin(name) {
            return Err(ToolError::Failed(format!(
                "there is a plugin {name} already, in {}",
                other.source()
            )));
        }
        let manifest =
            serde_json::json!({"name": name, "version": "0.1.0", "description": "", "main": "index.mjs"});
        let module = include_str!("scaffold.mjs").replace("PLUGIN", &name.replace(['-', '.'], "_"));
        let file = |file: &str, text| {
            Ok::<(RelPath, _), ToolError>((
                context.confine(&format!("{PROJECT_FOLDER}/{name}/{file}"))?,
                text,
            ))
        };
        let answer = format!(
            "Wrote {PROJECT_FOLDER}/{name}/index.mjs. Activate the plugin to try it, and reload it after each change."
        );
        let files = [file("index.mjs", module)?, file("package.json", format!("{manifest:#}\n"))?];
        Ok(Effect::write_plugin(format!("Create the plugin {name}"), answer, files))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Activate {
    /// The plugin's.
    name: String,
}

impl Tool for Activate {
    const NAME: &'static str = "plugin_activate";
    const DESCRIPTION: &'static str = "Start a plugin that is installed.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        start(&self.name, false, context)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reload {
    /// The plugin's.
    name: String,
}

impl Tool for Reload {
    const NAME: &'static str = "plugin_reload";
    const DESCRIPTION: &'static str = "Start a plugin anew, with its files as they are now.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        start(&self.name, true, context)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Deactivate {
    /// The plugin's.
    name: String,
}

impl Tool for Deactivate {
    const NAME: &'static str = "plugin_deactivate";
    const DESCRIPTION: &'static str = "Stop a plugin. Its tools, skills and servers go with it.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let catalog = context.catalog::<Capabilities>()?;
        let (plugin, users_history) =
            (catalog.plugin(&self.name)?, (!context.has_model()).then(|| context.history().clone()));
        Ok(Effect::act([], async move {
            users_history.map(|history| plugin.set_trusted(false, &history)).transpose()?;
            catalog.plugins.stop(&plugin.name).await;
            catalog.look_again();
            Ok(format!("{} is stopped.", plugin.name))
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Remove {
    /// The plugin's.
    name: String,
}

impl Tool for Remove {
    const NAME: &'static str = "plugin_remove";
    const DESCRIPTION: &'static str = "Stop a plugin of the user's, and delete it with its data.";
    const FAMILY: Family = Family::Capabilities;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (catalog, runtime) = (context.catalog::<Capabilities>()?, tokio::runtime::Handle::current());
        let plugin = catalog.plugin(&self.name)?;
        if plugin.is_projects {
            return Err(ToolError::Failed(format!(
                "{} is a part of the project; deactivate it, and delete that folder",
                plugin.source()
            )));
        }
        let title = format!("Delete the plugin {} and its data", plugin.source());
        let keeping = Keeping::new(move |_, history| {
            runtime.block_on(catalog.plugins.stop(&plugin.name));
            fs::remove_dir_all(&plugin.folder).map_err(ToolError::failed)?;
            plugin.set_trusted(true, history)?;
            let data = catalog.plugins.data_folder(&plugin.name);
            data.exists().then(|| fs::remove_dir_all(data)).transpose().map_err(ToolError::failed)?;
            catalog.look_again();
            Ok(format!("Removed {}.", plugin.name))
        });
        Ok(Effect::Keep(
            keeping.if_allowed(title, &self.name, "", "").guarded("no checkpoint covers it".to_owned()),
        ))
    }
}
