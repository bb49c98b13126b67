//! From a definition to what is started or connected to, with its `${…}` filled in.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use purlin_config::Environment;
use purlin_tools::Redactor;
use purlin_workspace::Workspace;
use serde_json::Value;

use super::Server;

/// A variable whose name ends in one of these is kept out of whatever the server says back.
const SECRET_ENDINGS: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "AUTHORIZATION"];

pub(super) enum Target {
    Program { words: Vec<String>, variables: Vec<(String, Option<String>)>, folder: PathBuf },
    Address { url: String, headers: Vec<(String, String)> },
}

/// The error follows the server's name in a sentence.
pub(super) fn fill(server: &Server, workspace: &Workspace, redactor: &Redactor) -> Result<Target, String> {
    let (definition, root) = (&server.definition, workspace.root().path());
    let hide = |name: &str, value: &str| {
        if SECRET_ENDINGS.iter().any(|it| name.to_uppercase().ends_with(it)) {
            redactor.remember_key(value.strip_prefix("Bearer ").unwrap_or(value));
        }
    };
    let fill = |text: &String| filled(text, root, workspace.environment(), &hide);
    let fill_named = |name: &String, text: &String| fill(text).inspect(|value| hide(name, value));
    if let Some(url) = &definition.url {
        let headers =
            definition.headers.iter().map(|(name, text)| Ok((name.clone(), fill_named(name, text)?)));
        return Ok(Target::Address { url: fill(url)?, headers: headers.collect::<Result<_, String>>()? });
    }
    let variables = definition.env.iter().map(|(name, value)| match value {
        Value::Null => Ok((name.clone(), None)),
        Value::String(text) => Ok((name.clone(), Some(fill_named(name, text)?))),
        other => Ok((name.clone(), Some(other.to_string()))),
    });
    Ok(Target::Program {
        words: definition.command.iter().chain(&definition.args).map(fill).collect::<Result<_, _>>()?,
        variables: variables.collect::<Result<_, String>>()?,
        folder: root.join(definition.cwd.as_ref().map(fill).transpose()?.unwrap_or_default()),
    })
}

/// What is filled in is not looked at again.
fn filled(
    mut text: &str,
    root: &Path,
    environment: &Environment,
    note: &dyn Fn(&str, &str),
) -> Result<String, String> {
    let mut done = String::new();
    while let Some((before, rest)) = text.split_once("${")
        && let Some((inside, after)) = rest.split_once('}')
    {
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, it)| (name, Some(it)));
        let name = name.strip_prefix("env:").unwrap_or(name);
        let value = match name {
            "workspace" | "workspaceFolder" | "workspaceRoot" => root.to_str(),
            "workspaceFolderBasename" => root.file_name().and_then(|it| it.to_str()),
            "userHome" => environment.user_home(),
            "pathSeparator" | "/" => Some(MAIN_SEPARATOR_STR),
            _ if name.contains(':') => {
                return Err(format!(
                    "needs ${{{name}}}, which only VS Code can fill in; write ${{env:NAME}} there, and set that"
                ));
            }
            _ => environment.get(name).inspect(|value| note(name, value)),
        };
        done += before;
        done += value.or(default).ok_or_else(|| format!("needs the variable {name}, which is not set"))?;
        text = after;
    }
    Ok(done + text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_spelling_is_filled_in_once() {
        let environment = Environment::from_pairs([("A", "${B}"), ("B", "b")]);
        let fill = |text| filled(text, Path::new("/p/q"), &environment, &|_, _| {});
        assert_eq!(fill("${workspace}/x ${workspaceFolderBasename} $B ${").unwrap(), "/p/q/x q $B ${");
        assert_eq!(fill("${A} ${env:B} ${C:-c} ${B:-c} ${C:-}").unwrap(), "${B} b c b ");
        assert!(fill("${C}").unwrap_err().contains("variable C"));
        assert!(fill("${input:key}").unwrap_err().contains("only VS Code"));
    }
}
