//! Jupyter notebooks, cell by cell. An edit rewrites one cell, and leaves every other byte as it is.

use std::ops::Range;

use purlin_text::{ContentHash, Document, Edit, RelPath};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::ser::PrettyFormatter;
use serde_json::value::RawValue;
use serde_json::{Serializer, Value, json};

use super::{change, placeholder, read_text, refuse_markers, replacement, shortened};
use crate::effect::ChangeKind;
use crate::memory::Read;
use crate::wording::counted;
use crate::{Access, Context, Effect, Family, Redactor, Sight, Tool, ToolError};

const PAGE_BYTES: usize = 30_000;
const OUTPUT_BYTES: usize = 2000;
/// From this minor version of the format on, each cell has an id.
const FIRST_WITH_IDS: u32 = 5;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: &'a RawValue,
    #[serde(default)]
    nbformat_minor: u32,
}

struct Cells<'a> {
    document: &'a Document,
    list: Range<usize>,
    each: Vec<Range<usize>>,
    have_ids: bool,
}

impl<'a> Cells<'a> {
    fn of(path: &RelPath, document: &'a Document) -> Result<Self, ToolError> {
        let (text, malformed) = (document.text(), |error| {
            ToolError::Failed(format!("{path} is not a notebook of format 4: {error}"))
        });
        let place = |part: &RawValue| {
            let start = part.get().as_ptr().addr() - text.as_ptr().addr();
            start..start + part.get().len()
        };
        let notebook: Notebook = serde_json::from_str(text).map_err(malformed)?;
        let each: Vec<&RawValue> = serde_json::from_str(notebook.cells.get()).map_err(malformed)?;
        let (list, have_ids) = (place(notebook.cells), notebook.nbformat_minor >= FIRST_WITH_IDS);
        Ok(Self { document, list, each: each.into_iter().map(place).collect(), have_ids })
    }

    fn value(&self, place: &Range<usize>) -> Value {
        serde_json::from_str(&self.document.text()[place.clone()])
            .ok()
            .filter(Value::is_object)
            .unwrap_or(json!({}))
    }

    /// One level of the file's indentation. `None` if it is all on one line.
    fn step(&self) -> Option<&str> {
        let (_, line) = self.document.text()[..self.list.start].rsplit_once('\n')?;
        Some(&line[..line.len() - line.trim_start().len()])
    }

    /// What starts a line at this depth.
    fn margin(&self, depth: usize) -> String {
        self.step().map(|step| format!("\n{}", step.repeat(depth))).unwrap_or_default()
    }

    fn spell(&self, cell: &Value) -> String {
        let Some(step) = self.step() else { return cell.to_string() };
        let mut writer =
            Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(step.as_bytes()));
        cell.serialize(&mut writer).expect("a value is written to memory");
        String::from_utf8_lossy(&writer.into_inner()).replace('\n', &self.margin(2))
    }

    fn inserting(&self, index: usize, cell: &Value) -> Edit {
        let (cell, margin) = (self.spell(cell), self.margin(2));
        let (range, replacement) = match (self.each.get(index), self.each.last()) {
            (Some(next), _) => (next.start..next.start, format!("{cell},{margin}")),
            (None, Some(last)) => (last.end..last.end, format!(",{margin}{cell}")),
            (None, None) => (self.list.clone(), format!("[{margin}{cell}{}]", self.margin(1))),
        };
        Edit { range, replacement }
    }

    fn deleting(&self, index: usize) -> Edit {
        let (own, previous) = (&self.each[index], index.checked_sub(1).map(|it| &self.each[it]));
        let range = match (previous, self.each.get(index + 1)) {
            (_, Some(next)) => own.start..next.start,
            (Some(previous), None) => previous.end..own.end,
            (None, None) => self.list.start + 1..self.list.end - 1,
        };
        Edit { range, replacement: String::new() }
    }
}

/// The format lets any text be a list of lines.
fn joined(text: &Value) -> String {
    text.as_array()
        .map_or(std::slice::from_ref(text), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
        .collect()
}

fn describe(cell: &Value, number: usize, redactor: &Redactor) -> String {
    let kind = cell["cell_type"].as_str().unwrap_or("unknown");
    let mut text = format!("[cell {number}, {kind}]\n{}\n", joined(&cell["source"]).trim_end());
    for output in cell["outputs"].as_array().into_iter().flatten() {
        let kinds = output["data"].as_object().into_iter().flat_map(|data| data.keys());
        let mut parts = vec![joined(&output["text"]), joined(&output["data"]["text/plain"])];
        parts.extend(output["ename"].as_str().map(|name| format!("{name}: {}", joined(&output["evalue"]))));
        parts.extend(kinds.filter(|kind| *kind != "text/plain").map(|kind| format!(" [{kind}]")));
        text +=
            &format!("[output]\n{}\n", shortened(redactor.redact(&parts.concat()).trim_end(), OUTPUT_BYTES));
    }
    text
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NotebookRead {
    /// Relative to the project's root.
    path: String,
    /// The first cell to read, counted from 1.
    cell: Option<usize>,
}

impl Tool for NotebookRead {
    const NAME: &'static str = "notebook_read";
    const DESCRIPTION: &'static str = "Read a Jupyter notebook's cells, with their outputs.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Read;

    fn subject(&self) -> String {
        self.path.clone()
    }

    fn sight(&self) -> Sight {
        Sight::File(self.path.clone())
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.confine(&self.path)?;
        let document = read_text(context, &path)?;
        let (cells, first) = (Cells::of(&path, &document)?, self.cell.unwrap_or(1).max(1));
        let mut page = format!("{path} has {}.\n", counted(cells.each.len(), "cell"));
        for (place, number) in cells.each.iter().zip(1..).skip(first - 1) {
            let cell = describe(&cells.value(place), number, context.redactor);
            if number > first && page.len() + cell.len() > PAGE_BYTES {
                page += &format!("[read on with cell {number}]");
                break;
            }
            page += &cell;
        }
        // It is seen, so a later change is noticed, but its JSON has not been read.
        context.traces.reads.push(Read {
            path,
            hash: document.hash(),
            lines: 1..1,
            total: document.line_count(),
        });
        Ok(Effect::Answer(page))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum CellAction {
    Replace,
    Insert,
    Delete,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum CellType {
    Code,
    Markdown,
    Raw,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NotebookEdit {
    /// Relative to the project's root.
    path: String,
    /// What to do.
    action: CellAction,
    /// Counted from 1. An inserted cell gets this number.
    cell: usize,
    /// The cell's whole text.
    source: Option<String>,
    /// A new cell is code by default.
    cell_type: Option<CellType>,
}

impl Tool for NotebookEdit {
    const NAME: &'static str = "notebook_edit";
    const DESCRIPTION: &'static str =
        "Replace, insert or delete one cell of a Jupyter notebook. A replaced cell loses its outputs.";
    const FAMILY: Family = Family::Files;
    const ACCESS: Access = Access::Change;

    fn subject(&self) -> String {
        format!("{}, cell {}", self.path, self.cell)
    }

    fn sight(&self) -> Sight {
        Sight::File(self.path.clone())
    }

    fn prepare(self, context: &mut Context) -> Result<Effect, ToolError> {
        let path = context.confine(&self.path)?;
        let document = read_text(context, &path)?;
        context.memory.refuse_if_stale(&path, &document)?;
        let cells = Cells::of(&path, &document)?;
        let last = cells.each.len() + usize::from(self.action == CellAction::Insert);
        let Some(index) = self.cell.checked_sub(1).filter(|index| *index < last) else {
            let count = counted(cells.each.len(), "cell");
            return Err(ToolError::Failed(format!("{path} has {count}, so there is no cell {}", self.cell)));
        };
        let (verb, edit) = match (self.action, &self.source) {
            (CellAction::Delete, _) => ("Delete", cells.deleting(index)),
            (_, None) => return Err(ToolError::invalid(Self::NAME, "missing field `source`")),
            (CellAction::Insert, Some(source)) => {
                let mut cell = json!({"cell_type": CellType::Code, "metadata": {}});
                if cells.have_ids {
                    cell["id"] = new_id(document.hash()).into();
                }
                ("Insert", cells.inserting(index, &filled(cell, source, self.cell_type)?))
            }
            (CellAction::Replace, Some(source)) => {
                let cell = cells.spell(&filled(cells.value(&cells.each[index]), source, self.cell_type)?);
                let cell = cell.replace('\n', document.line_ending_at(cells.list.start));
                ("Replace", replacement::smallest(document.text(), cells.each[index].clone(), &cell))
            }
        };
        let answer = format!("Done: {} cell {} of {path}.", verb.to_lowercase(), self.cell);
        change(
            ChangeKind::Edit,
            format!("{verb} cell {} of {path}", self.cell),
            answer,
            path,
            &document,
            edit,
        )
    }
}

/// Every edit changes the hash, so no two cells get the same.
fn new_id(notebook: ContentHash) -> String {
    notebook.to_string().chars().take(8).collect()
}

/// With the keys that its type must have and no others, in Jupyter's order.
fn filled(mut cell: Value, source: &str, cell_type: Option<CellType>) -> Result<Value, ToolError> {
    let old = joined(&cell["source"]);
    refuse_markers(&old, source)?;
    placeholder::refuse(&old, source)?;
    cell["source"] = source.replace("\r\n", "\n").split_inclusive('\n').collect();
    cell_type.into_iter().for_each(|kind| cell["cell_type"] = json!(kind));
    let is_code = cell["cell_type"] == "code";
    if let Some(fields) = cell.as_object_mut() {
        fields.retain(|key, _| {
            !matches!(key.as_str(), "outputs" | "execution_count") && (!is_code || key != "attachments")
        });
        let unrun = [("execution_count".to_owned(), Value::Null), ("outputs".to_owned(), json!([]))];
        fields.extend(unrun.into_iter().filter(|_| is_code));
        fields.sort_keys();
    }
    Ok(cell)
}
