//! The tools that a model can call, by name and with their schemas.

use std::sync::Arc;

use purlin_config::Environment;
use purlin_protocol::capabilities::Risk;
use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use crate::capabilities::{CapabilityActivate, CapabilitySearch};
use crate::files::patch::ApplyPatch;
use crate::files::{EditFile, ReadFile, WriteFile, archive, entries, notebook, removal};
use crate::graph::{
    ChangeImpact, CodeContext, DeadCode, InitProject, MissingImplementations, SearchSymbols, SignaturePlan,
    TestGaps, VerifyChange,
};
use crate::notes::{MemoryDelete, MemoryList, MemorySave, MemorySearch, MemoryTidy};
use crate::search::{Grep, ListFiles, Search};
use crate::shell::BashParallel;
use crate::steps::UpdateSteps;
use crate::web::WebFetch;
use crate::web::download::Download;
use crate::web::search::WebSearch;
use crate::{Access, ApplyRenamePlan, Bash, Call, Family, RenamePlan, Tool, ToolError};

type Parse = Arc<dyn Fn(&str) -> serde_json::Result<Call> + Send + Sync>;

#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub family: Family,
    pub access: Access,
    /// A JSON Schema with no references, which some model servers drop in silence.
    pub parameters: Value,
    /// It is offered only where one of these is installed, if there are any.
    pub programs: &'static [&'static str],
    pub cues: &'static [&'static str],
    parse: Parse,
}

impl Definition {
    pub fn of<Arguments: Tool>() -> Self {
        let settings = SchemaSettings::draft07()
            .with(|settings| {
                settings.inline_subschemas = true;
                settings.meta_schema = None;
            })
            .with_transform(RecursiveTransform(keep_to_common_subset));
        Self {
            name: Arguments::NAME.to_owned(),
            description: Arguments::DESCRIPTION.to_owned(),
            family: Arguments::FAMILY,
            access: Arguments::ACCESS,
            parameters: settings.into_generator().into_root_schema_for::<Arguments>().to_value(),
            programs: Arguments::PROGRAMS,
            cues: Arguments::CUES,
            parse: Arc::new(|json| serde_json::from_str::<Arguments>(json).map(Call::from)),
        }
    }

    /// A tool that is data, and no type of ours. `parse` gets its arguments as JSON.
    pub fn new(
        (name, description): (String, String),
        (family, access): (Family, Access),
        parameters: Value,
        parse: impl Fn(&str) -> serde_json::Result<Call> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            description,
            family,
            access,
            parameters,
            programs: &[],
            cues: &[],
            parse: Arc::new(parse),
        }
    }

    pub fn is_read_only(&self) -> bool {
        self.access.is_read_only()
    }

    fn is_installed(&self, environment: &Environment) -> bool {
        self.programs.is_empty() || self.programs.iter().any(|name| environment.program(name).is_some())
    }

    /// A fetch changes nothing here, but its address may carry anything away.
    pub fn risk(&self) -> Risk {
        match (self.family, self.access) {
            (
                Family::Shell | Family::Git | Family::Programs | Family::Foreign | Family::Delegation,
                Access::Change | Access::Keep,
            ) => Risk::High,
            (Family::Web | Family::Browser | Family::Programs | Family::Foreign, _) | (_, Access::Change) => {
                Risk::Medium
            }
            _ => Risk::Low,
        }
    }
}

/// Servers disagree about lists of types, number formats and objects without properties. `required` already says what is optional.
fn keep_to_common_subset(schema: &mut Schema) {
    schema.remove("title");
    schema.remove("format");
    if schema.get("type").is_some_and(|name| name == "object") {
        schema.ensure_object().entry("properties").or_insert_with(|| Value::Object(Default::default()));
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(only) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".to_owned(), only);
    }
}

#[derive(Clone)]
pub struct Registry {
    definitions: Vec<Definition>,
    /// Those whose program is missing.
    uninstalled: Vec<Definition>,
}

impl Registry {
    /// The tools built into Purlin.
    pub fn native() -> Self {
        let definitions = vec![
            Definition::of::<ReadFile>(),
            Definition::of::<EditFile>(),
            Definition::of::<WriteFile>(),
            Definition::of::<ListFiles>(),
            Definition::of::<Grep>(),
            Definition::of::<Bash>(),
            Definition::of::<Search>(),
            Definition::of::<WebFetch>(),
            Definition::of::<UpdateSteps>(),
            Definition::of::<SearchSymbols>(),
            Definition::of::<CodeContext>(),
            Definition::of::<ChangeImpact>(),
            Definition::of::<RenamePlan>(),
            Definition::of::<SignaturePlan>(),
            Definition::of::<ApplyRenamePlan>(),
            Definition::of::<MissingImplementations>(),
            Definition::of::<DeadCode>(),
            Definition::of::<TestGaps>(),
            Definition::of::<VerifyChange>(),
            Definition::of::<InitProject>(),
            Definition::of::<CapabilitySearch>(),
            Definition::of::<CapabilityActivate>(),
            Definition::of::<MemorySave>(),
            Definition::of::<MemorySearch>(),
            Definition::of::<MemoryList>(),
            Definition::of::<MemoryDelete>(),
            Definition::of::<MemoryTidy>(),
            Definition::of::<entries::FileStat>(),
            Definition::of::<entries::FileHash>(),
            Definition::of::<entries::MakeFolder>(),
            Definition::of::<removal::MoveFile>(),
            Definition::of::<removal::DeleteFile>(),
            Definition::of::<ApplyPatch>(),
            Definition::of::<archive::ArchiveList>(),
            Definition::of::<archive::ArchiveExtract>(),
            Definition::of::<archive::ArchiveCreate>(),
            Definition::of::<notebook::NotebookRead>(),
            Definition::of::<notebook::NotebookEdit>(),
            Definition::of::<Download>(),
            Definition::of::<WebSearch>(),
            Definition::of::<BashParallel>(),
        ];
        Self { definitions, uninstalled: Vec::new() }
            .and(crate::machine::tools())
            .and(crate::processes::tools())
            .and(crate::cells::tools())
            .and(crate::browser::tools())
    }

    /// Without the tools whose programs are missing.
    pub fn installed_in(self, environment: &Environment) -> Self {
        let (definitions, uninstalled) =
            self.definitions.into_iter().partition(|it| it.is_installed(environment));
        Self { definitions, uninstalled }
    }

    /// Whether `name` is a tool, even one whose program is missing.
    pub fn knows(&self, name: &str) -> bool {
        self.definitions.iter().chain(&self.uninstalled).any(|it| it.name == name)
    }

    /// Says so if `name` is a tool whose program is missing.
    pub fn refuse_if_uninstalled(&self, name: &str) -> Result<(), ToolError> {
        match self.uninstalled.iter().find(|it| it.name == name) {
            Some(tool) => Err(ToolError::Failed(format!(
                "{name} needs {}, which is not on PATH",
                tool.programs.join(" or ")
            ))),
            None => Ok(()),
        }
    }

    /// With the tools of a crate above this one.
    pub fn and(mut self, more: impl IntoIterator<Item = Definition>) -> Self {
        self.definitions.extend(more);
        self
    }

    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    pub fn find(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    /// Turns what a model wrote into a call that the gate can take.
    pub fn validate(&self, name: &str, arguments: &str) -> Result<Call, ToolError> {
        self.refuse_if_uninstalled(name)?;
        let definition = self.find(name).ok_or_else(|| ToolError::UnknownTool {
            name: name.to_owned(),
            available: self.definitions.iter().map(|tool| &*tool.name).collect::<Vec<_>>().join(", "),
        })?;
        (definition.parse)(arguments).map_err(|error| ToolError::InvalidArguments {
            tool: definition.name.clone(),
            problem: error.to_string(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_parameter_has_one_plain_type_and_a_description() {
        for tool in Registry::native().definitions() {
            assert!(!tool.parameters.to_string().contains('$'), "{}", tool.parameters);
            for (name, parameter) in tool.parameters["properties"].as_object().unwrap() {
                assert!(parameter["type"].is_string(), "{}.{name}", tool.name);
                assert!(parameter["description"].is_string(), "{}.{name}", tool.name);
            }
        }
    }

    #[test]
    fn a_malformed_call_is_told_what_is_wrong() {
        for (tool, arguments, problem) in [
            ("write_file", r#"{"path": "a"}"#, "missing field `content`"),
            ("write_file", r#"{"path": "a", "content": null}"#, "expected a string"),
            ("write_file", r#"{"path": "a", "content": "cut o"#, "EOF"),
            ("bash", r#"{"command": "ls", "dry_run": true}"#, "unknown field `dry_run`"),
            ("erase_disk", "{}", "the tools are read_file, "),
        ] {
            let error = Registry::native().validate(tool, arguments).err().unwrap().to_string();
            assert!(error.contains(problem), "{error}");
        }
    }
}
