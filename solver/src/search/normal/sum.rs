//! The search of several lands beside a heap: find the nimbers of the easier ones, fold them into
//! the heap, and search the hardest. A land that resists becomes the hardest.

use std::borrow::Cow;

use sprouts_games::{Land, Nimber, Node, Outcome, Position, ProofNumbers};

use super::Component;
use crate::guide::Odds;
use crate::proof_numbers::{PATIENCE, Thresholds, hopeless, is_hopeless, unvisited};
use crate::search::searcher::Search;
use crate::transposition_table::{Record, TranspositionTable};

#[inline]
fn couple_estimate(
    table: &TranspositionTable,
    component: &Component,
    record: Record,
    heap: Nimber,
) -> ProofNumbers {
    let known = table.couple(component.fingerprint, record, heap);
    known.unwrap_or_else(|| component.guess.couple(heap, record.lacks()))
}

/// The next couple to settle on the way to a land's nimber.
#[derive(Clone, Copy)]
pub(super) struct Test {
    /// The land, by its place among the components.
    pub(super) component: usize,
    pub(super) heap: Nimber,
    estimate: ProofNumbers,
    /// The work to find the nimber, which ends with the proof of a loss.
    work: f32,
}

impl Test {
    /// Tests the least nimber that the land may have.
    fn of(
        table: &TranspositionTable,
        components: &[Component],
        component: usize,
        record: Record,
        odds: Odds,
    ) -> Self {
        let mut heap = components[component].least;
        loop {
            let estimate = couple_estimate(table, &components[component], record, heap);
            if estimate.outcome() != Some(Outcome::Win) {
                let afterwards = components[component].guess.loss_work(odds.likeliest());
                return Self {
                    component,
                    heap,
                    estimate,
                    work: estimate.loss().min(estimate.win() + afterwards),
                };
            }
            heap.0 += 1;
        }
    }

    /// The thresholds at which the work may have grown by `room`.
    fn thresholds(&self, room: f32) -> Thresholds {
        let mut thresholds = Thresholds::NONE;
        if self.work < self.estimate.loss() {
            thresholds.win = self.estimate.win() + room;
        } else {
            thresholds.loss = self.estimate.loss() + room;
        }
        thresholds
    }
}

/// What to do next about a sum.
pub(super) enum Step {
    /// Nothing: the table settles it.
    Done,
    /// Search the one land that is left, by its place among the components.
    Last { component: usize, heap: Nimber },
    /// Work on a side land, until it takes `room` more work and so looks like the hardest. The
    /// sum's numbers for a win and a loss are `doubts` times the work.
    Side {
        test: Test,
        room: f32,
        doubts: (f32, f32),
    },
}

/// The next step, and the estimate of the whole sum.
pub(super) fn plan(
    table: &TranspositionTable,
    components: &[Component],
    mut heap: Nimber,
) -> (Step, ProofNumbers) {
    // The easiest side land, and the odds of all side lands together.
    let mut sides: Option<(Test, Odds)> = None;
    let mut finding = 0.0;
    let mut hardest: Option<(Test, Odds, Record)> = None;
    for (index, component) in components.iter().enumerate() {
        let record = table.get(component.fingerprint);
        if let Some(nimber) = record.nimber() {
            heap += nimber;
            continue;
        }
        let odds = component.guess.odds(record.lacks());
        let mut side = (
            Test::of(table, components, index, record, odds),
            odds,
            record,
        );
        let Some(main) = &mut hardest else {
            hardest = Some(side);
            continue;
        };
        if main.0.work <= side.0.work {
            std::mem::swap(main, &mut side);
        }
        let (test, odds, _) = side;
        finding += test.work;
        sides = Some(match sides {
            Some((easiest, sum)) if easiest.work <= test.work => (easiest, sum.plus(odds)),
            Some((_, sum)) => (test, sum.plus(odds)),
            None => (test, odds),
        });
    }
    let Some((
        Test {
            component, work, ..
        },
        main_odds,
        record,
    )) = hardest
    else {
        return (Step::Done, ProofNumbers::proved(heap.outcome()));
    };
    let Some((test, odds)) = sides else {
        let couple = couple_estimate(table, &components[component], record, heap);
        return (
            couple
                .outcome()
                .map_or(Step::Last { component, heap }, |_| Step::Done),
            couple,
        );
    };
    let main = &components[component].guess;
    let doubts = odds.plus(main_odds).doubts(heap);
    let main_heap = heap + odds.likeliest();
    let estimate = ProofNumbers::open(
        (finding + main.win_work(main_heap)) * doubts.0,
        (finding + main.loss_work(main_heap)) * doubts.1,
    );
    let estimate = if is_hopeless(test.estimate) {
        hopeless()
    } else {
        estimate
    };
    let room = work * PATIENCE - test.work;
    (Step::Side { test, room, doubts }, estimate)
}

#[inline]
pub(super) fn estimate(
    table: &TranspositionTable,
    components: &[Component],
    heap: Nimber,
) -> ProofNumbers {
    match components {
        [component] => couple_estimate(table, component, table.get(component.fingerprint), heap),
        _ => plan(table, components, heap).1,
    }
}

/// The guide's chance that the sum is lost. Its two numbers do not tell: those of a large land
/// favour a win whatever the odds.
pub(super) fn loss_chance(
    table: &TranspositionTable,
    components: &[Component],
    mut heap: Nimber,
) -> f32 {
    let unknown = components.iter().filter_map(|component| {
        let record = table.get(component.fingerprint);
        heap += record.nimber().unwrap_or_default();
        record
            .nimber()
            .is_none()
            .then(|| component.guess.odds(record.lacks()))
    });
    match unknown.reduce(Odds::plus) {
        Some(odds) => odds.of(heap),
        None => f32::from(heap == Nimber::ZERO),
    }
}

impl Search<'_> {
    /// The lands of `position` whose nimbers are not known, in their simplest form, and the heap
    /// that makes up the difference.
    pub(crate) fn simplify(&mut self, position: &Position) -> (Position, Nimber) {
        let (mut position, mut heap) = (position.clone(), Nimber::ZERO);
        loop {
            self.summarise_normal(position.lands());
            let lands = position.lands().iter().zip(self.local.generated.lands());
            let unknown = lands.filter(|(_, land)| {
                let nimber = self.shared.table.get(land.fingerprint).nimber();
                heap += nimber.unwrap_or_default();
                nimber.is_none()
            });
            let unknown = unknown.map(|(land, _)| land.clone()).collect();
            let (simpler, spare) = self.local.nimber_generator.simplify(&unknown);
            if simpler == unknown {
                return (simpler, heap);
            }
            (position, heap) = (simpler, heap + spare);
        }
    }

    pub(crate) fn enter_couple(
        &mut self,
        position: &Position,
        heap: Nimber,
        thresholds: Thresholds,
    ) -> ProofNumbers {
        let (simpler, spare) = self.simplify(position);
        // A fact from outside may be about the land as it was given.
        if simpler != *position && position.lands().len() == 1 {
            self.summarise_normal(position.lands());
            if let Some(settled) = self.settled(self.local.generated.lands()[0].fingerprint, heap) {
                return settled;
            }
        }
        let (position, heap) = (simpler, heap + spare);
        self.summarise_normal(position.lands());
        let folded = self.fold_children(None);
        let whole = &folded.children[0];
        let (components, heap) = (folded.components_of(whole), heap + whole.known);
        let known = estimate(&self.shared.table, components, heap);
        if thresholds.are_reached(known) {
            return known;
        }
        self.sum(position.lands(), components, heap, thresholds)
    }

    /// What the tests prove is kept here too, so that a table that forgets cannot stall the sum.
    pub(super) fn sum(
        &mut self,
        lands: &[Land],
        components: &[Component],
        mut heap: Nimber,
        thresholds: Thresholds,
    ) -> ProofNumbers {
        let land_of = |component: &Component| &lands[usize::from(component.place)];
        let mut components = Cow::Borrowed(components);
        let mut returned = unvisited();
        let mut has_searched = false;
        loop {
            let (step, estimate) = plan(&self.shared.table, &components, heap);
            if has_searched && self.must_return(estimate, thresholds) {
                return estimate;
            }
            has_searched = true;
            let (test, room, doubts) = match step {
                Step::Done => return estimate,
                Step::Last { component, heap } => {
                    return self.couple(
                        land_of(&components[component]),
                        &components[component],
                        heap,
                        thresholds,
                    );
                }
                Step::Side { test, room, doubts } => (test, room, doubts),
            };
            let side = &components[test.component];
            let room = room
                .min((thresholds.win - estimate.win()) / doubts.0)
                .min((thresholds.loss - estimate.loss()) / doubts.1);
            let test_thresholds = test.thresholds(room).beyond(test.estimate).beyond(returned);
            let tested = self.profiled(
                false,
                || Node::Couple(land_of(side).clone().into(), test.heap),
                |search| search.couple(land_of(side), side, test.heap, test_thresholds),
            );
            returned = unvisited();
            match tested.outcome() {
                None if is_hopeless(tested) => return tested,
                None => returned = tested,
                Some(Outcome::Win) => {
                    components.to_mut()[test.component].least = Nimber(test.heap.0 + 1)
                }
                Some(Outcome::Loss) => {
                    components.to_mut().remove(test.component);
                    heap += test.heap;
                }
            }
        }
    }
}
