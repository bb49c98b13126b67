//! Keeps docs/protocol.md in step with the table of methods, their types, and the running server.

use std::collections::BTreeSet;

use purlin_protocol::methods::{METHODS, Sender};
use serde_json::{Value, json};

use super::editor::Editor;
use super::shapes;

const MANUAL: &str = include_str!("../../../docs/protocol.md");

/// Every word that the manual writes as code.
fn code_words() -> BTreeSet<&'static str> {
    let is_separator = |character: char| !character.is_alphanumeric() && !"-./".contains(character);
    MANUAL.split('`').skip(1).step_by(2).flat_map(|code| code.split(is_separator)).collect()
}

/// The field names and enum values of a schema, at any depth.
fn collect_names(schema: &Value, names: &mut BTreeSet<String>) {
    let fields = schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys());
    let values = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
    names.extend(fields.cloned().chain(values.filter_map(Value::as_str).map(str::to_owned)));
    match schema {
        Value::Object(parts) => parts.values().for_each(|part| collect_names(part, names)),
        Value::Array(parts) => parts.iter().for_each(|part| collect_names(part, names)),
        _ => {}
    }
}

#[test]
fn the_manual_has_a_section_for_each_method_and_no_other() {
    let sections: Vec<_> = MANUAL.lines().filter_map(|line| line.strip_prefix("### ")).collect();
    let methods: Vec<_> = METHODS.iter().map(|method| format!("`{}`", method.name)).collect();
    assert_eq!(sections, methods);
}

#[test]
fn the_manual_names_every_field_and_value() {
    let mut names = BTreeSet::new();
    for schema in METHODS.iter().flat_map(|method| [Some(method.params), method.result]).flatten() {
        collect_names(schema().as_value(), &mut names);
    }
    assert!(names.contains("newName") && names.contains("needsReview"), "the schemas were not walked");
    let documented = code_words();
    names.retain(|name| !documented.contains(name.as_str()));
    assert_eq!(names, BTreeSet::new());
}

#[test]
fn the_server_answers_each_method_and_offers_the_commands_in_the_manual() {
    let sandbox = shapes();
    sandbox.commit();
    let mut editor = Editor::start(&sandbox);
    for method in METHODS.iter().filter(|method| method.sender == Sender::Client && method.result.is_some()) {
        let id = editor.request(method.name, json!({}));
        let response = editor.response(&id);
        let complaint = response["error"]["message"].as_str();
        assert!(
            complaint.is_none_or(|complaint| ["wrong parameters", "there is nothing to"]
                .iter()
                .any(|it| complaint.starts_with(it))),
            "{response:#}"
        );
    }
    let offered = editor.capabilities["executeCommandProvider"]["commands"].as_array().unwrap();
    let offered: BTreeSet<_> = offered.iter().map(|command| command.as_str().unwrap()).collect();
    assert_eq!(offered, code_words().into_iter().filter(|word| word.starts_with("purlin.")).collect());
}
