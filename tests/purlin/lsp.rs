//! `purlin lsp`, driven over its standard streams as an editor would.

#[cfg(unix)]
mod actions;
mod annotations;
#[cfg(unix)]
mod browsing;
mod commands;
#[cfg(unix)]
mod completion;
#[cfg(unix)]
mod desk;
#[cfg(unix)]
mod details;
pub mod editor;
#[cfg(unix)]
mod folders;
mod landing;
mod manual;
#[cfg(unix)]
mod picks;
mod questions;
#[cfg(unix)]
mod review;
mod standalone;
#[cfg(unix)]
mod tasks;
mod transport;
mod watching;

use serde_json::{Value, json};

use self::editor::Editor;
use crate::sandbox::Sandbox;
use crate::scripted_model::{ScriptedModel, Turn};

const SHAPE: &str = "\
package shapes

type Shape interface {
\tArea() int
}

type Square struct{ side int }

func (square Square) Area() int { return square.side * square.side }

var unit Shape = Square{1}
";

const TOTAL: &str = "\
package shapes

func Total(first, second Shape) int {
\treturn first.Area() + second.Area()
}
";

/// A method of the same name that is no part of the family.
const CITY: &str = "\
package shapes

type City struct{}

func (City) Area() string { return \"north\" }
";

fn shapes() -> Sandbox {
    let module = "module example.com/shapes\n\ngo 1.22\n";
    Sandbox::new(&[("go.mod", module), ("shape.go", SHAPE), ("total.go", TOTAL), ("city.go", CITY)])
}

/// The scripted model is the one that is installed, so every task finds it.
pub fn start_with_model(
    sandbox: &Sandbox,
    options: Value,
    script: impl IntoIterator<Item = Turn>,
) -> (Editor, ScriptedModel) {
    let (model, mut command) = (ScriptedModel::start(script), sandbox.command());
    command.env("OLLAMA_HOST", model.host());
    (Editor::start_with(command, &sandbox.root(), options), model)
}

/// What the model heard last from `role`.
fn heard(model: &ScriptedModel, role: &str) -> String {
    model.requests().last().unwrap().messages_from(role).last().unwrap().to_string()
}

fn area_to_size() -> Value {
    json!({"symbol": "Shape.Area", "newName": "Size"})
}

fn renamed(text: &str) -> String {
    text.replace("Area", "Size")
}

/// `path:line:column` of each site or symbol in a list.
fn places(list: &Value) -> Vec<String> {
    let place =
        |item: &Value| format!("{}:{}:{}", item["path"].as_str().unwrap(), item["line"], item["column"]);
    list.as_array().unwrap().iter().map(place).collect()
}
