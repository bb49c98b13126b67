//! The tools for skills, and making a new one.

use std::sync::Arc;

use purlin_text::{Document, RelPath, split_header};
use purlin_tools::{Access, Context, Definition, Effect, Family, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::candidates::{SkillEvaluate, SkillImprove, SkillPromote};
use super::library::{FILE, FOLDERS, Library};
use super::{fit_to_read, header};

pub(crate) fn tools() -> [Definition; 4] {
    [
        Definition::of::<SkillCreate>(),
        Definition::of::<SkillImprove>(),
        Definition::of::<SkillEvaluate>(),
        Definition::of::<SkillPromote>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SkillCreate {
    /// Small letters, digits and hyphens.
    name: String,
    /// What it does and when to use it, in the words that a task would have.
    description: String,
    /// The instructions, in Markdown.
    body: String,
}

impl Tool for SkillCreate {
    const NAME: &'static str = "skill_create";
    const DESCRIPTION: &'static str =
        "Create a skill in this project: instructions for a kind of task that recurs.";
    const FAMILY: Family = Family::Skills;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        self.name.clone()
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let Self { name, description, body } = self;
        if !header::is_name(&name) {
            return Err(invalid::<Self>(header::NAMING));
        } else if Library::scan(context.workspace(), std::iter::empty(), None).find(&name).is_ok() {
            return Err(ToolError::Failed(format!("there is a skill {name} already; improve that one")));
        }
        // A JSON string is YAML too.
        let (description, body) =
            (serde_json::json!(description), split_header(&body).map_or(&*body, |it| it.1).trim());
        let document =
            sound::<Self>(format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"), &name)?;
        let path = in_the_project(&name);
        Effect::write_skill(
            format!("Create the skill {name}"),
            format!("Created {path}."),
            path,
            None,
            document.text(),
        )
    }
}

/// `text`, if it would load as the skill of this name.
pub(super) fn sound<Caller: Tool>(text: String, name: &str) -> Result<Arc<Document>, ToolError> {
    let document = fit_to_read(Document::new(text).into()).map_err(invalid::<Caller>)?;
    match header::read(document.text(), name).map_err(invalid::<Caller>)? {
        header if header.name == name => Ok(document),
        header => Err(invalid::<Caller>(format!("its header names {}, and not {name}", header.name))),
    }
}

pub(super) fn in_the_project(name: &str) -> RelPath {
    RelPath::new(&format!("{}/{name}/{FILE}", FOLDERS[0]))
}

pub(super) fn invalid<Caller: Tool>(problem: impl ToString) -> ToolError {
    ToolError::invalid(Caller::NAME, problem.to_string())
}
