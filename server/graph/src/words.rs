//! Finding a name in text as a whole word, which decides what is worth parsing.

use rustc_hash::FxHashSet;
use unicode_ident::is_xid_continue;
use xxhash_rust::xxh3::xxh3_64;

/// About one file in fifty is then read in vain.
const BITS_PER_WORD: usize = 10;

/// A Bloom filter of a text's words, which rules most files out of a search without reading them.
#[derive(Clone, Copy)]
pub(crate) struct WordFilter<'a>(pub &'a [u8]);

impl WordFilter<'_> {
    pub fn bytes_for(text: &str) -> Vec<u8> {
        let hashes: FxHashSet<_> = word_hashes(text).collect();
        let mut blocks = vec![0u64; hashes.len() * BITS_PER_WORD / 64 + 1];
        for hash in hashes {
            let (index, bits) = place_of(hash, blocks.len());
            blocks[index] |= bits;
        }
        blocks.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    /// `false` is certain.
    pub fn may_hold(self, phrase: &str) -> bool {
        let (blocks, _) = self.0.as_chunks();
        let holds = |hash| {
            let (index, bits) = place_of(hash, blocks.len());
            blocks.get(index).is_none_or(|block| u64::from_le_bytes(*block) & bits == bits)
        };
        // Every file is asked, and nearly always about one plain name.
        let is_plain = phrase.starts_with(|it: char| it.is_ascii_alphabetic())
            && phrase.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        if is_plain { holds(xxh3_64(phrase.as_bytes())) } else { word_hashes(phrase).all(holds) }
    }
}

/// Numbers are left out: tables hold thousands, and no name is one.
fn word_hashes(text: &str) -> impl Iterator<Item = u64> {
    let words = text.split(|it| !is_xid_continue(it));
    words
        .filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
        .map(|word| xxh3_64(word.as_bytes()))
}

/// A block, and four bits in it.
fn place_of(hash: u64, blocks: usize) -> (usize, u64) {
    let bits = (0..4).fold(0, |bits, turn| bits | 1 << (hash >> (6 * turn) & 63));
    ((((hash >> 32) * blocks as u64) >> 32) as usize, bits)
}

/// Counts words and signs, wherever they stand.
pub(crate) fn has_more_tokens(text: &str, limit: usize) -> bool {
    let is_of_a_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let runs = text.as_bytes().chunk_by(|a, b| is_of_a_word(a) && is_of_a_word(b));
    text.len() > limit && runs.filter(|run| !run[0].is_ascii_whitespace()).nth(limit).is_some()
}

/// The offsets at which `word` stands in `text` and is not part of a longer identifier.
pub fn word_offsets<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    memchr::memmem::find_iter(text.as_bytes(), word.as_bytes()).filter(move |&start| {
        !word.is_empty()
            && !text[..start].ends_with(is_xid_continue)
            && !text[start + word.len()..].starts_with(is_xid_continue)
    })
}

/// Like [`word_offsets`], with ASCII letters in either case.
pub fn caseless_word_offsets<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let (place, anchor) = word.bytes().enumerate().min_by_key(|(_, it)| commonness(*it)).unwrap_or_default();
    let anchors =
        memchr::memchr2_iter(anchor.to_ascii_lowercase(), anchor.to_ascii_uppercase(), text.as_bytes());
    anchors.filter_map(move |found| found.checked_sub(place)).filter(move |&start| {
        !word.is_empty()
            && text.get(start..start + word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
            && !text[..start].ends_with(is_xid_continue)
            && !text[start + word.len()..].starts_with(is_xid_continue)
    })
}

/// How often a letter stands in source code, by rank.
fn commonness(letter: u8) -> usize {
    b"zqjkwxvybghfmdplucaosnirte".iter().position(|it| it.eq_ignore_ascii_case(&letter)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_holds_every_word_and_few_others() {
        let text: String = (0..500).map(|number| format!("this.#größe{number} = $w{number};\n")).collect();
        let bytes = WordFilter::bytes_for(&text);
        let filter = WordFilter(&bytes);
        assert!(
            (0..500).all(|it| filter.may_hold(&format!("#größe{it}")) && filter.may_hold(&format!("$w{it}")))
        );
        assert!((0..1000).filter(|it| filter.may_hold(&format!("other{it}"))).count() < 50);
    }

    #[test]
    fn a_word_is_one_token_and_so_is_each_sign() {
        let text = "größe_2 += f(10)\n";
        assert_eq!([6, 7].map(|limit| has_more_tokens(text, limit)), [true, false]);
    }

    #[test]
    fn only_ascii_letters_match_in_another_case() {
        let text = "Größe GRößE GRÖSSE größer größe";
        let found: Vec<_> = caseless_word_offsets(text, "größe").collect();
        assert_eq!(found, [0, text.find("GRöß").unwrap(), text.len() - "größe".len()]);
        assert_eq!(caseless_word_offsets("a\0", "").count(), 0);
    }

    #[test]
    fn letters_of_any_script_extend_a_word_and_emoji_do_not() {
        let text = "id _id idé 漢id 😀id id2 (id)";
        let found: Vec<_> = word_offsets(text, "id").collect();
        assert_eq!(found, [0, text.find("😀").unwrap() + 4, text.len() - 3]);
        assert_eq!(word_offsets(text, "").count(), 0);
    }
}
