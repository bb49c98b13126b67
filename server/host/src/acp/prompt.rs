//! A prompt's blocks as a task: its words, the files that it points to, and its images.

use std::io::Write;

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResourceResource, ImageContent};
use base64::Engine;
use purlin_protocol::failure::{Failure, usage};
use purlin_protocol::lsp_types::Url;
use purlin_protocol::run::{Focus, RunParams};
use purlin_text::Root;
use tempfile::TempPath;

use super::threads::Thread;
use super::updates::fenced;

/// Fills in `params`. The images are files, which last as long as the returned paths.
pub(super) fn read(
    blocks: Vec<ContentBlock>,
    thread: &Thread,
    params: &mut RunParams,
) -> Result<Vec<TempPath>, Failure> {
    let (root, mut images, mut quoted) = (thread.project.workspace.root(), Vec::new(), String::new());
    for block in blocks {
        let (uri, text) = match block {
            ContentBlock::Text(words) => {
                add_words(&mut params.task, &words.text);
                continue;
            }
            ContentBlock::Image(image) => {
                images.push(store(&image)?);
                continue;
            }
            ContentBlock::ResourceLink(link) => (link.uri, None),
            ContentBlock::Resource(embedded) => match embedded.resource {
                EmbeddedResourceResource::TextResourceContents(it) => (it.uri, Some(it.text)),
                _ => return Err(usage("Purlin takes text and images, and that attachment is neither")),
            },
            _ => return Err(usage("Purlin takes text and images, and that attachment is neither")),
        };
        // A project's file is read through the gate, whatever the client sent along, so that deny rules hold.
        // Only if the client cannot be asked for its text is that quoted.
        let is_quoted = |it: &Focus| {
            text.is_some() && !thread.file_methods.read_text_file && root.confine(&it.path).is_ok()
        };
        match focus(&uri, root)?.filter(|it| !is_quoted(it)) {
            Some(focus) => {
                add_words(&mut params.task, &focus.path);
                params.focus.push(focus);
            }
            None => {
                add_words(&mut params.task, &uri);
                quoted.extend(text.map(|text| format!("\n\n{uri}:\n{}", fenced("", &text))));
            }
        }
    }
    params.task += &quoted;
    params.images = images.iter().map(|image| image.display().to_string()).collect();
    Ok(images)
}

fn add_words(task: &mut String, words: &str) {
    let needs_a_space =
        task.ends_with(|it: char| !it.is_whitespace()) && words.starts_with(char::is_alphanumeric);
    task.extend(needs_a_space.then_some(' '));
    *task += words;
}

/// `None` for what is no file of the project. Lines are spelled `#L3:9` or `#L3-L9`.
fn focus(uri: &str, root: &Root) -> Result<Option<Focus>, Failure> {
    let uri = Url::parse(uri).ok().filter(|uri| uri.scheme() == "file");
    let Some((file, uri)) = uri.and_then(|uri| Some((uri.to_file_path().ok()?, uri))) else {
        return Ok(None);
    };
    let path = root.unconfined().confine(&file).map_err(usage)?;
    let numbers = uri.fragment().unwrap_or_default().split(|it: char| !it.is_ascii_digit());
    let mut lines = numbers.filter_map(|number| number.parse().ok());
    let focus =
        Focus { path: path.to_string(), line: lines.next(), end_line: lines.next(), diagnostics: Vec::new() };
    Ok((!path.is_outside() && !file.is_dir()).then_some(focus))
}

fn store(image: &ImageContent) -> Result<TempPath, Failure> {
    let write = || -> Result<TempPath, Box<dyn std::error::Error>> {
        let mut file = tempfile::Builder::new().prefix("pasted-").tempfile()?;
        file.write_all(&base64::engine::general_purpose::STANDARD.decode(&image.data)?)?;
        Ok(file.into_temp_path())
    };
    write().map_err(|error| usage(format!("cannot read the pasted image: {error}")))
}
