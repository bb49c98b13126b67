//! Finding a name in text as a whole word, which decides what is worth parsing.

use unicode_ident::is_xid_continue;

/// The offsets at which `word` stands in `text` and is not part of a longer identifier.
pub fn word_offsets<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    memchr::memmem::find_iter(text.as_bytes(), word.as_bytes()).filter(move |&start| {
        !word.is_empty()
            && !text[..start].ends_with(is_xid_continue)
            && !text[start + word.len()..].starts_with(is_xid_continue)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_of_any_script_extend_a_word_and_emoji_do_not() {
        let text = "id _id idé 漢id 😀id id2 (id)";
        let found: Vec<_> = word_offsets(text, "id").collect();
        assert_eq!(found, [0, text.find("😀").unwrap() + 4, text.len() - 3]);
        assert_eq!(word_offsets(text, "").count(), 0);
    }
}
