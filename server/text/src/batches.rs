//! Taking many files a few at a time.

/// Runs of `files`, in order. Each ends with the file that takes it past `bytes`.
pub fn batches<T>(files: &[T], bytes: usize, length: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut filled = 0;
    let runs = files.split_inclusive(|file| {
        filled = if filled > bytes { 0 } else { filled } + length(file);
        filled > bytes
    });
    runs.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_ends_once_it_is_full() {
        assert_eq!(batches(&[4, 4, 4, 20, 1], 10, |it| *it), [&[4, 4, 4][..], &[20], &[1]]);
    }
}
