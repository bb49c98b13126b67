//! Images for the model: those that the user gives it, those that the task names, and those of its tools.
//!
//! One that was given must reach the model or stop the task. A name may be there for another reason, as in
//! "fix the link to logo.png", so a named one that cannot be sent is only mentioned.

use std::fs;
use std::path::Path;

use purlin_models::{Image, Message};
use purlin_text::{PathError, Root};
use purlin_tools::Picture;

use crate::Caller;
use crate::stop::Stop;
use crate::transcript::Entry;

const MAX_IMAGES: usize = 20;
/// Of one request, which holds them in memory several times over while it is sent.
pub(crate) const MAX_BYTES_TOGETHER: usize = 48 << 20;
const UNSEEN: &str = "\n[Purlin: you cannot see the images named here]";

pub(crate) fn has_image_name(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, ending)| Image::EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(ending)))
}

/// They may be anywhere, since the user chose them, but deny rules hold.
pub(crate) fn given(root: &Root, paths: &[String]) -> Result<Vec<Entry>, Stop> {
    if paths.len() > MAX_IMAGES {
        return Err(Stop::misconfigured(format!("a task takes at most {MAX_IMAGES} images")));
    }
    let mut total = 0;
    let within_the_limit = |path: &String| {
        let entry = read(&root.unconfined(), path)?;
        total += bytes_of(&entry);
        match total > MAX_BYTES_TOGETHER {
            true => Err(format!("a task's images may have {} MiB together", MAX_BYTES_TOGETHER >> 20)),
            false => Ok(entry),
        }
    };
    paths.iter().map(within_the_limit).collect::<Result<_, _>>().map_err(Stop::misconfigured)
}

/// The size of an image's file, and nothing for any other entry.
pub(crate) fn bytes_of(entry: &Entry) -> usize {
    if let Entry::Image { image, .. } = entry { image.base64.trim_end_matches('=').len() * 3 / 4 } else { 0 }
}

/// A project's command can write the task, so an image outside the project needs a yes.
pub(crate) async fn named(root: &Root, path: &str, caller: Caller<'_>) -> Result<Entry, String> {
    if !matches!(root.confine(path), Err(PathError::OutsideRoot(_))) {
        return read(root, path);
    }
    let asking = caller.confirms(format!("{path} is outside the project. Show it to the model"));
    match caller.cancel.run_until_cancelled(asking).await {
        Some(true) => read(&root.unconfined(), path),
        _ => Err(format!("{path} is outside the project; --image sends it")),
    }
}

fn read(root: &Root, path: &str) -> Result<Entry, String> {
    let inside = root.confine(path).map_err(|error| error.to_string())?;
    let place = root.resolve(&inside).map_err(|error| error.to_string())?;
    let unreadable = |error| format!("cannot read the image {path}: {error}");
    let file = fs::metadata(&place).map_err(unreadable)?;
    if !file.is_file() {
        return Err(format!("{path} is not a file"));
    }
    if file.len() > Image::MAX_BYTES {
        return Err(format!(
            "{path} is larger than {} MB, the most for an image; scale it down",
            Image::MAX_BYTES >> 20
        ));
    }
    let image = Image::new(&fs::read(&place).map_err(unreadable)?);
    let image = image.ok_or_else(|| format!("{path} is not a PNG, JPEG, GIF or WebP image"))?;
    // The folders outside the project are none of the model's business.
    let name = Path::new(path).file_name().filter(|_| inside.is_outside());
    Ok(Entry::Image { path: name.map_or(inside.to_string(), |name| name.display().to_string()), image })
}

pub(crate) fn of_a_tool(Picture { caption, bytes }: Picture) -> Result<Entry, String> {
    match Image::new(&bytes).filter(|_| bytes.len() as u64 <= Image::MAX_BYTES) {
        Some(image) => Ok(Entry::Image { path: caption, image }),
        None => Err(format!(
            "{caption} was not shown to the model: it is no PNG, JPEG, GIF or WebP image of at most {} MB",
            Image::MAX_BYTES >> 20
        )),
    }
}

pub(crate) fn are_in(messages: &[Message]) -> bool {
    messages.iter().any(|message| matches!(message, Message::User { images, .. } if !images.is_empty()))
}

pub(crate) fn leave_out(messages: &mut [Message]) {
    for message in messages {
        if let Message::User { text, images } = message
            && !std::mem::take(images).is_empty()
        {
            *text += UNSEEN;
        }
    }
}
