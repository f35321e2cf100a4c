//! Huge pages for a large table. With small pages, nearly every probe also misses the TLB.

use std::sync::atomic::AtomicU64;

/// The usual size of a huge page, and a multiple of every small one.
const ALIGNMENT: usize = 2 << 20;
/// So much of the table keeps small pages, and a short search touches no more than it uses.
const SMALL_BYTES: usize = 16 << 20;

/// The part of `words` that is worth huge pages, from a page boundary on.
fn large_part(words: &[AtomicU64]) -> &[AtomicU64] {
    let skipped = SMALL_BYTES + words.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    let rest = words.get(skipped / 8..).unwrap_or_default();
    &rest[..size_of_val(rest) / ALIGNMENT * ALIGNMENT / 8]
}

/// Asks the system for huge pages. If it has none, the table is only slower.
#[expect(unsafe_code)]
pub(super) fn request(words: &[AtomicU64]) {
    let part = large_part(words);
    let start = part.as_ptr().cast_mut().cast();
    // SAFETY: The range lies within `words`, and this advice changes neither contents nor access.
    unsafe { libc::madvise(start, size_of_val(part), libc::MADV_HUGEPAGE) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_pages_past_the_start_of_the_table_are_huge() {
        let words = bytemuck::zeroed_slice_box::<AtomicU64>((SMALL_BYTES + 4 * ALIGNMENT) / 8);
        assert!(large_part(&words[..SMALL_BYTES / 8]).is_empty());
        for first in [0, 1, 513] {
            let part = large_part(&words[first..]);
            let start = part.as_ptr().addr();
            assert_eq!([start % ALIGNMENT, size_of_val(part) % ALIGNMENT], [0, 0]);
            assert!(start >= words[first..].as_ptr().addr() + SMALL_BYTES);
            assert!(size_of_val(part) >= 2 * ALIGNMENT);
        }
    }
}
