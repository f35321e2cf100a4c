//! Short tries of the moves that a long search has passed over.
//!
//! The guide does not know what the table holds, so a move that looks far too costly may be nearly
//! proved already. Each time a couple's cost doubles, such moves get a small share of it.

use sprouts_games::{Outcome, ProofNumbers};

use super::couple::{LONG_SEARCH, Parent};
use super::sum::{self, Step};
use crate::proof_numbers::Thresholds;
use crate::search::searcher::Search;

/// A move that surely wins is probed with this share of the couple's cost, and any other with
/// that times its chance.
const SHARE: f32 = 1.0 / 256.0;
/// Fewer children than this would hardly get past the move's own replies.
const LEAST_PROBE: u64 = 500;

/// The next cost at which a couple's moves are probed.
#[inline]
pub(super) fn due_after(cost: u64) -> u64 {
    let doubled = cost.saturating_add(1).checked_next_power_of_two();
    doubled.unwrap_or(u64::MAX).max(LONG_SEARCH)
}

impl Search<'_> {
    /// Probes the open children from `first` on of a couple that has cost `spent`, until one is lost.
    #[cold]
    pub(super) fn probe_rivals(&mut self, parent: &Parent, first: usize, spent: u64) {
        let table = &self.shared.table;
        for place in first..self.local.normal.path.len() {
            let open = &self.local.normal.path[place];
            let (source, before) = (open.source, open.estimate);
            let (components, heap) = parent.child(source);
            let share = SHARE * sum::loss_chance(table, components, heap);
            let records = components
                .iter()
                .map(|component| table.get(component.fingerprint));
            let had = records
                .filter(|it| it.nimber().is_none())
                .map(|it| it.cost());
            let children = ((share * spent as f32) as u64).saturating_sub(had.min().unwrap_or(0));
            if children < LEAST_PROBE {
                continue;
            }
            let found = self.within(children, |search| {
                search.enter_child(parent, source, Thresholds::NONE)
            });
            if found.outcome() == Some(Outcome::Loss) || self.is_over() {
                return;
            }
            // A couple looks cheaper once it is entered, and would take its rival's place for that.
            if let (Step::Last { component, heap }, now) = sum::plan(table, components, heap) {
                let kept = ProofNumbers::open(now.win(), now.loss().max(before.loss()));
                table.set_couple(components[component].fingerprint, heap, kept, |_| {});
            }
        }
    }
}
