//! The view of an edit set that an editor applies.

use purlin_protocol::failure::{Failure, refused};
use purlin_text::{Edit, EditSet, FileChange};
use tower_lsp::lsp_types::{
    AnnotatedTextEdit, CreateFile, DocumentChangeOperation, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, RenameFile, ResourceOp, TextDocumentEdit, TextEdit,
    WorkspaceEdit,
};

use super::documents::{Documents, OpenDocument, lsp_range};

/// One file's change, checked against its present text.
pub(super) struct CheckedChange {
    pub(super) change: FileChange,
    pub(super) open: Option<OpenDocument>,
}

/// Editors check versions loosely or not at all, so every guard is checked here, just before sending.
pub(super) fn check(documents: &Documents, edits: &EditSet) -> Result<Vec<CheckedChange>, Failure> {
    // Versions are read first: a keystroke in between then fails a guard, and never gets a newer version.
    let mut open = documents.all();
    let changes = edits.changes_against(|path| documents.text(path)).map_err(refused)?;
    let checked = changes.into_iter().map(|change| match open.remove(&change.path) {
        Some(document) if !document.is_in_step => Err(refused(format!(
            "a change that the editor made to {} was lost, so nothing was changed; close and reopen the file",
            change.path
        ))),
        open => documents.refuse_if_behind(&change.path).map(|()| CheckedChange { change, open }),
    });
    checked.collect()
}

pub(super) fn of_edits(documents: &Documents, edits: &EditSet) -> Result<WorkspaceEdit, Failure> {
    of_changes(documents, &check(documents, edits)?)
}

pub(super) fn of_changes(documents: &Documents, changes: &[CheckedChange]) -> Result<WorkspaceEdit, Failure> {
    with_annotations(documents, changes, |_, _| None)
}

/// `annotate` gives the id of each text edit's annotation.
pub(super) fn with_annotations(
    documents: &Documents,
    changes: &[CheckedChange],
    mut annotate: impl FnMut(&FileChange, &Edit) -> Option<String>,
) -> Result<WorkspaceEdit, Failure> {
    let mut operations = Vec::new();
    for CheckedChange { change, open } in changes {
        let uri = documents.uri(&change.path)?;
        if change.before.is_none() {
            let create = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Create(create)));
        }
        if !change.edits.is_empty() {
            let version = open.as_ref().map(|open| open.version);
            operations.push(DocumentChangeOperation::Edit(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { uri: uri.clone(), version },
                edits: change
                    .edits
                    .iter()
                    .map(|edit| text_edit(change, edit, annotate(change, edit)))
                    .collect(),
            }));
        }
        if let Some(destination) = &change.moved_to {
            let new_uri = documents.uri(destination)?;
            let rename = RenameFile { old_uri: uri, new_uri, options: None, annotation_id: None };
            operations.push(DocumentChangeOperation::Op(ResourceOp::Rename(rename)));
        }
    }
    Ok(WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations(operations)),
        ..Default::default()
    })
}

fn text_edit(
    change: &FileChange,
    edit: &Edit,
    annotation: Option<String>,
) -> OneOf<TextEdit, AnnotatedTextEdit> {
    let text_edit = TextEdit {
        range: change.before.as_ref().map_or(Range::default(), |before| lsp_range(before, &edit.range)),
        new_text: edit.replacement.clone(),
    };
    match annotation {
        Some(annotation_id) => OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id }),
        None => OneOf::Left(text_edit),
    }
}

#[cfg(test)]
mod tests {
    use purlin_config::Environment;
    use purlin_text::{Document, RelPath};
    use serde_json::json;
    use tower_lsp::lsp_types::Url;

    use super::*;
    use crate::project::Project;

    #[test]
    fn a_file_is_edited_before_it_moves_and_created_before_it_is_filled() {
        let (root, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let environment = Environment::from_pairs([("PURLIN_HOME", home.path().to_str().unwrap())]);
        let project = Project::open(root.path(), environment).unwrap();
        let documents = Documents::new(project.workspace.clone(), root.path().into());
        let uri = |name| Url::from_file_path(root.path().join(name)).unwrap();
        documents.open(&uri("A.java"), 7, "class A {}");

        let mut edits = EditSet::new();
        let edit = Edit { range: 6..7, replacement: "B".into() };
        edits.edit(RelPath::new("A.java"), &Document::new("class A {}"), vec![edit]).unwrap();
        edits.move_file(RelPath::new("A.java"), RelPath::new("B.java"));
        edits.create(RelPath::new("C.java"), "class C {}");

        let edit = serde_json::to_value(of_edits(&documents, &edits).unwrap()).unwrap();
        let changes = &edit["documentChanges"];
        assert_eq!(changes[0]["textDocument"], json!({"uri": uri("A.java"), "version": 7}));
        assert_eq!(changes[1], json!({"kind": "rename", "oldUri": uri("A.java"), "newUri": uri("B.java")}));
        assert_eq!(changes[2], json!({"kind": "create", "uri": uri("C.java")}));
        assert_eq!(changes[3]["textDocument"], json!({"uri": uri("C.java"), "version": null}));
        assert_eq!(changes[3]["edits"][0]["newText"], "class C {}");
    }
}
