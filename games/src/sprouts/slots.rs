//! Arrays for the ports and regions of a board, which the hot loops index with no check of bounds.

use std::ops::{Index, IndexMut};

use bytemuck::Zeroable;

/// Only the start of each array is in use. Without this, those of one struct would lie whole pages
/// apart, and compete for one set of the processor's cache.
const STAGGER: usize = 80;

/// An array that any `u16` can index. Keep it in a zeroed box, whose pages are mapped only when used.
#[derive(Zeroable)]
pub(super) struct Slots<T>([T; (1 << 16) + STAGGER]);

impl<T: Zeroable> Default for Box<Slots<T>> {
    fn default() -> Self {
        bytemuck::zeroed_box()
    }
}

impl<T> Index<u16> for Slots<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u16) -> &T {
        &self.0[usize::from(index)]
    }
}

impl<T> IndexMut<u16> for Slots<T> {
    #[inline]
    fn index_mut(&mut self, index: u16) -> &mut T {
        &mut self.0[usize::from(index)]
    }
}

impl<T: Copy> Slots<T> {
    /// Copies at least the first `count` of `other`. A fixed size is quicker for the usual few.
    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self, count: u16) {
        const FEW: usize = 32;
        self.0[..FEW].copy_from_slice(&other.0[..FEW]);
        if usize::from(count) > FEW {
            self.0[..count.into()].copy_from_slice(&other.0[..count.into()]);
        }
    }

    #[inline]
    pub(super) fn first(&self, count: u16) -> &[T] {
        &self.0[..count.into()]
    }
}
