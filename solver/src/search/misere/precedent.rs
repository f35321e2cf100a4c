//! What the table holds on a sum's analogue, which is the same sum with fewer untouched spots.

use sprouts_games::{MisereSum, Node, Outcome, ProofNumbers};

use super::allocation::Expectation;
use super::sum::Sum;
use crate::proof_numbers::{Thresholds, is_hopeless};
use crate::search::searcher::Search;

pub(super) enum Precedent {
    /// The sum has no analogue that can be searched.
    None,
    Proved(Outcome),
    Open {
        analogue: Sum,
        cost: u64,
    },
}

impl Search<'_> {
    pub(super) fn precedent_of(&mut self, sum: &Sum) -> Precedent {
        let named = sum.named(&self.shared.forest);
        let lands = self.local.misere.generator.analogue_of(named.lands());
        let named = lands.map(|lands| MisereSum::new(lands, named.trees().to_vec(), named.star()));
        let Some(analogue) = named.and_then(|named| self.take_in(&named).ok()) else {
            return Precedent::None;
        };
        let totals = analogue.totals(&self.shared.forest);
        let known = self.shared.look_up(&totals);
        match known.and_then(ProofNumbers::outcome) {
            Some(outcome) => Precedent::Proved(outcome),
            None if known.is_some_and(is_hopeless) => Precedent::None,
            None => Precedent::Open {
                cost: self.shared.cost_of(totals.fingerprint()),
                analogue,
            },
        }
    }

    pub(super) fn search_analogue(&mut self, analogue: &Sum, children: u64) {
        let forest = &self.shared.forest;
        self.within(children, |search| {
            search.profiled(
                false,
                || Node::Misere(analogue.named(forest)),
                |search| search.misere(analogue, Thresholds::NONE, Expectation::OfAnalogue),
            )
        });
        // It is no move, so it has no place on the line.
        self.local.line.clear();
    }
}
