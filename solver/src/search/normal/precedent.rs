//! What the table holds on a land's analogues, which have six fewer untouched spots.
//!
//! A proof of an analogue mostly carries over to the land move by move, and splits off the same
//! small lands. So a search that follows it finds those proved already. It only orders the work.

use std::sync::atomic::Ordering::Relaxed;

use sprouts_games::{Analogue, Nimber};

use crate::guide::Guess;
use crate::guide::network::{HEAP_CLASSES, log2};
use crate::search::solver::Shared;
use crate::transposition_table::{TranspositionTable, mask_of};

/// A solver that has made fewer children holds too few analogues to repay the look-ups.
const FIRST_CHILDREN: u64 = 4_000_000;
// In doublings, how much less work an outcome takes if an analogue has it.
const LOSS_DISCOUNT: f32 = 3.0;
const WIN_DISCOUNT: f32 = 1.0;
/// Where no analogue has a nimber yet, the work for a loss grows as this power of what one has cost,
/// counted in units of [`OPEN_UNIT`].
const OPEN_POWER: f32 = 0.3;
const OPEN_UNIT: f32 = 2_000.0;
/// A loss is spared the charge on long proofs for this many times what its analogue has cost.
const GROWTH: u64 = 4;

impl Shared {
    #[inline]
    pub(super) fn has_precedents(&self) -> bool {
        self.children.load(Relaxed) >= FIRST_CHILDREN
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Precedent {
    /// A mask of the heaps beside which an analogue is lost.
    lost: u32,
    /// The children that the cheapest of those has cost.
    cost: f32,
    /// The nimber that an analogue has, unless another is known to lack it.
    pub(super) nimber: Option<Nimber>,
}

impl Precedent {
    /// Reads the table, and corrects `guess` by it.
    #[inline]
    pub(super) fn of<'a>(
        table: &TranspositionTable,
        analogues: impl Iterator<Item = &'a Analogue>,
        guess: &mut Guess,
    ) -> Self {
        let (mut lost, mut won, mut cost, mut open_cost) = (0, 0, u64::MAX, 0);
        let mut possible = u32::MAX;
        for analogue in analogues {
            let record = table.get(analogue.fingerprint);
            if let Some(nimber) = record.nimber() {
                lost |= mask_of(nimber + analogue.heap);
                won = u32::MAX;
                possible &= mask_of(nimber + analogue.heap);
                cost = cost.min(record.cost());
            } else if !record.is_empty() {
                let heaps = (0..HEAP_CLASSES as u16).map(Nimber);
                let lacked = heaps.filter(|&heap| record.lacks() & mask_of(heap) != 0);
                let lacked = lacked.fold(0, |mask, heap| mask | mask_of(heap + analogue.heap));
                won |= lacked;
                possible &= !lacked;
                open_cost = open_cost.max(record.cost());
            }
        }
        if won != 0 || open_cost > 0 {
            let penalty = match lost {
                0 => OPEN_POWER * log2(1.0 + open_cost as f32 / OPEN_UNIT),
                _ => 0.0,
            };
            guess.scale_works(|heap| match (lost & mask_of(heap), won & mask_of(heap)) {
                (0, 0) => (penalty, 0.0),
                (0, _) => (penalty, -WIN_DISCOUNT),
                _ => (-LOSS_DISCOUNT, 0.0),
            });
        }
        Self {
            lost,
            cost: cost as f32,
            nimber: (lost & possible)
                .checked_ilog2()
                .map(|it| Nimber(it as u16)),
        }
    }

    /// The children that a proof of a loss beside `heap` may take without counting as long.
    #[inline]
    pub(super) fn allowance(self, heap: Nimber) -> u64 {
        match self.lost & mask_of(heap) {
            0 => 0,
            _ => (self.cost as u64).saturating_mul(GROWTH),
        }
    }
}

#[cfg(test)]
mod tests {
    use sprouts_games::{Fact, GameId, Node, ProofNumbers, Split};

    use super::*;
    use crate::{Settings, Solver};

    const GAME: GameId = GameId::Sprouts;

    /// The first estimate of the move from 20 spots to `0*15.AB|0*4.AB`, given a fact on its analogue.
    fn estimate(children: u64, fact: Option<(&str, u16, u64)>) -> ProofNumbers {
        let parse = |text| GAME.rules().parse(text).unwrap();
        let solver = Solver::new(GAME, &Settings::default());
        solver.0.children.store(children, Relaxed);
        if let Some((claim, heap, cost)) = fact {
            let analogue = parse("0*9.AB|0*4.AB").lands()[0].clone();
            let fact = match claim {
                "is" => Fact::Nimber(analogue, Nimber(heap)),
                _ => Fact::NotNimber(analogue, Nimber(heap)),
            };
            solver.learn(&fact, cost).unwrap();
        }
        let start = Node::Couple(parse("0*20"), Nimber::ZERO);
        let Ok(Split::Moves(moves)) = solver.searcher().split(&start) else {
            panic!("a start splits into its moves");
        };
        let wanted = Node::Couple(parse("0*15.AB|0*4.AB"), Nimber::ZERO);
        moves.iter().find(|it| it.node == wanted).unwrap().estimate
    }

    #[test]
    fn an_analogue_moves_the_estimate_and_proves_nothing() {
        let plain = estimate(FIRST_CHILDREN, None);
        for (fact, win, loss) in [
            (("is", 0, 1), 1.0, 0.125),
            (("is", 1, 1), 0.5, 1.0),
            (("is not", 0, 1), 0.5, 1.0),
            (("is not", 1, 2_046_000), 1.0, 8.0),
        ] {
            let found = estimate(FIRST_CHILDREN, Some(fact));
            let ratios = [
                found.win() / plain.win() / win,
                found.loss() / plain.loss() / loss,
            ];
            assert!(
                ratios.iter().all(|it| (it - 1.0).abs() < 0.05),
                "{fact:?}: {ratios:?}"
            );
            assert_eq!(estimate(0, Some(fact)), plain);
        }
    }
}
