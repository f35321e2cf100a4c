//! What a search found out about one land.

use sprouts_games::{Land, Nimber};

use crate::guide::network::HEAP_CLASSES;

/// An unknown cost is infinite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub(super) nimber: Option<Nimber>,
    /// A mask of nimbers that the land lacks.
    pub(super) lacks: u32,
    pub(super) loss_cost: f32,
    pub(super) win_costs: [f32; HEAP_CLASSES],
}

/// A land, and what a search found out about it.
#[derive(Clone, Debug)]
pub struct Example {
    pub(super) land: Land,
    pub(super) label: Label,
}
