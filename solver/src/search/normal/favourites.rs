//! The work that a long search reserves for its *favourites*: the moves whose analogues are lost.
//!
//! The guide's costs for large lands are often wrong by far more than a precedent's discount, so
//! a favourite could wait behind its rivals for ever.

use sprouts_games::Nimber;

use super::Component;
use super::couple::{Parent, Source};
use crate::proof_numbers::Thresholds;
use crate::search::searcher::Search;
use crate::transposition_table::{TranspositionTable, mask_of};

/// A lone favourite is due this share of the couple's cost. Of several, each is due that divided
/// by the square root of their number.
const SHARE: f32 = 0.33;

/// The children spent on the open lands of a sum, if their precedents add up to a loss.
fn cost_if_favourite(
    table: &TranspositionTable,
    components: &[Component],
    mut heap: Nimber,
) -> Option<u64> {
    let mut cost = 0;
    for component in components {
        let record = table.get(component.fingerprint);
        heap += record.nimber().or_else(|| {
            cost += record.cost();
            let expected = component.precedent.nimber;
            expected.filter(|&it| record.lacks() & mask_of(it) == 0)
        })?;
    }
    (heap == Nimber::ZERO).then_some(cost)
}

impl Search<'_> {
    /// Of the open children from `first` on of a couple that has cost `spent`, searches the
    /// favourite that is furthest behind its share. Returns false if none is well behind.
    #[cold]
    pub(super) fn serve_favourite(&mut self, parent: &Parent, first: usize, spent: u64) -> bool {
        let children = self.local.normal.path[first..].iter_mut();
        let moves = children.filter(|child| matches!(child.source, Source::Move(_)));
        let favourites = Vec::from_iter(moves.filter_map(|child| {
            let (components, heap) = parent.child(child.source);
            let cost = cost_if_favourite(&self.shared.table, components, heap)?;
            Some((cost.max(child.granted), child))
        }));
        let due = (spent as f32 * (SHARE / (favourites.len() as f32).sqrt())) as u64;
        let neediest = favourites.into_iter().min_by_key(|(had, _)| *had);
        let Some((had, child)) = neediest.filter(|(had, _)| *had < due / 4 * 3) else {
            return false;
        };
        child.granted = due;
        let source = child.source;
        self.within(due - had, |search| {
            search.enter_child(parent, source, Thresholds::NONE)
        });
        true
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use sprouts_games::{Fact, GameId, Node};

    use super::*;
    use crate::{STACK_SIZE, Settings, Solver};

    /// The share of a search of 63 spots that goes to `0*51.AB|0*11.AB`, if these analogues' nimbers
    /// become known only once it is under way.
    fn share(analogues: &[(&str, u16)]) -> f32 {
        let parse = |text| GameId::Sprouts.rules().parse(text).unwrap();
        let solver = Solver::new(GameId::Sprouts, &Settings::default());
        solver.0.children.store(1 << 30, Ordering::Relaxed);
        let mut searcher = solver.searcher();
        let mut search = |children| {
            let start = Node::Couple(parse("0*63"), Nimber::ZERO);
            let report = searcher.search(&start, children, &AtomicBool::new(false));
            report.unwrap().children
        };
        let mut spent = search(100_000);
        for &(text, nimber) in analogues {
            let fact = Fact::Nimber(parse(text).lands()[0].clone(), Nimber(nimber));
            solver.learn(&fact, 1).unwrap();
        }
        spent += search(50_000) + search(250_000);
        let watched = solver.0.fingerprints(parse("0*51.AB|0*11.AB").lands())[0];
        solver.0.table.get(watched).cost() as f32 / spent as f32
    }

    #[test]
    fn a_move_gets_its_share_if_its_analogues_agree_on_a_loss() {
        let test = || {
            let lost = ("0*45.AB|0*11.AB", 0);
            let favoured = share(&[lost]);
            assert!((0.12..0.4).contains(&favoured), "{favoured}");
            let disputed = share(&[lost, ("0*51.AB|0*5.AB", 1)]);
            assert!(disputed < 0.05, "{disputed}");
        };
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
        thread.spawn(test).unwrap().join().unwrap();
    }
}
