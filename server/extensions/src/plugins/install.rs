//! Installing a plugin: fetching it, trying it, and putting it in place.

use std::sync::Arc;
use std::time::Duration;

use purlin_store::History;
use purlin_tools::{Access, Context, Effect, Family, Invocation, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Plugin;
use super::process::Process;
use super::shelf::users_folder;
use super::staging::{Kind, Source, Staged};
use crate::Capabilities;

const ONLY_FOR_NOW: &str =
    "It will not start by itself next time, until the user runs `purlin plugins activate`.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Install {
    /// A folder or a JavaScript file, a git URL (`#` picks a branch or tag), or an npm name.
    source: String,
    /// Which of those it is. The default is `auto`.
    kind: Option<Kind>,
}

impl Install {
    fn source(&self, context: &Context) -> Result<Source, ToolError> {
        let (source, root) = (self.source.trim(), context.workspace().root());
        if source.is_empty() || source.starts_with('-') {
            return Err(ToolError::invalid(Self::NAME, "`source` is a path, a git URL or an npm name"));
        }
        // The user may name any place, as they may in a shell.
        let place = |path| match context.has_model() {
            true => context.confine(path).map(|it| root.join(&it)),
            false => Ok(root.join(&root.unconfined().confine(path)?)),
        };
        let or_place = |text| {
            if root.path().join(text).exists() {
                place(text).map(|it| it.display().to_string())
            } else {
                Ok(text.to_owned())
            }
        };
        Ok(match self.kind.unwrap_or_default().of(source, root.path()) {
            Kind::Git => {
                let (url, branch) =
                    source.split_once('#').map_or((source, None), |(url, it)| (url, Some(it.to_owned())));
                Source::Git { url: or_place(url.strip_prefix("git+").unwrap_or(url))?, branch }
            }
            Kind::Npm if source.contains('/') || source.ends_with(".tgz") => Source::Npm(or_place(source)?),
            Kind::Npm => Source::Npm(source.to_owned()),
            Kind::Local | Kind::Auto => Source::Local(place(source)?),
        })
    }
}

impl Tool for Install {
    const NAME: &'static str = "plugin_install";
    const DESCRIPTION: &'static str =
        "Install a plugin for the user, or replace the one of its name, and start it.";
    const FAMILY: Family = Family::Programs;
    const ACCESS: Access = Access::Keep;

    fn subject(&self) -> String {
        self.source.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let (source, catalog) = (self.source(context)?, context.catalog::<Capabilities>()?);
        let (has_model, history, time_limit) =
            (context.has_model(), context.history().clone(), context.settings().mcp_timeout);
        let fetching = source.words().map(Invocation::words).transpose()?;
        Ok(Effect::act(
            fetching.map(|it| it.titled(format!("Fetch the plugin {}", self.source)).into()),
            async move {
                let workspace = &catalog.plugins.workspace;
                let staged = source.stage(&users_folder(workspace), workspace.environment()).await?;
                let plugin = staged.destined_for(&users_folder(workspace));
                let is_the_users = catalog.plugin(&plugin.name).is_ok()
                    && !catalog.plugins.installed_by_a_model.lock().contains(&plugin.name);
                if has_model && is_the_users {
                    return Err(ToolError::Failed(format!(
                        "the user has a plugin {}, and only they can replace it",
                        plugin.name
                    )));
                }
                let running = Invocation::words(plugin.words_for_rules())?
                    .titled(format!("Install and run the plugin {} from {}", plugin.name, self.source));
                Ok(Effect::act(
                    [running.into()],
                    put_in_place(staged, plugin, catalog, (has_model, history), time_limit),
                ))
            },
        ))
    }
}

/// It gets a trial first, so that a broken one replaces nothing.
async fn put_in_place(
    staged: Staged,
    plugin: Plugin,
    catalog: Arc<Capabilities>,
    (has_model, history): (bool, History),
    time_limit: Duration,
) -> Result<String, ToolError> {
    let (plugins, native) = (&catalog.plugins, catalog.native());
    let refused =
        |fault| ToolError::Failed(format!("the plugin {} {fault}. Nothing was installed", plugin.name));
    let trial = Process::start(&staged.plugin, &plugins.workspace, &staged.scratch(), time_limit)
        .await
        .map_err(refused)?;
    trial.stop().await;
    plugins.refuse_clashes(&plugin.name, &trial, &native).map_err(refused)?;

    plugins.stop(&plugin.name).await;
    plugin.set_trusted(!has_model, &history)?;
    staged.swap_into(&plugin.folder).map_err(ToolError::failed)?;
    plugins.installed_by_a_model.lock().extend(has_model.then(|| plugin.name.clone()));
    let started = plugins.start(&plugin, &native, time_limit).await?;
    catalog.look_again();
    let mut lines =
        vec![format!("Installed {}, in {}.", plugin.name, plugin.folder.display()), started.describe()];
    lines.extend(has_model.then(|| ONLY_FOR_NOW.to_owned()));
    Ok(lines.join("\n"))
}
