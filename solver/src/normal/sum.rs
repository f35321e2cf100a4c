//! The search of several lands beside a heap: find the nimbers of the easier ones, fold them into
//! the heap, and search the hardest.

use sprouts_games::{Estimate, Land, Nimber, Outcome, Position};

use super::Lead;
use crate::numbers::{Limits, hopeless, is_hopeless};
use crate::searcher::Search;
use crate::table::{Record, Table};

/// Finding a nimber ends with the proof of a loss, of which about this much is still to come.
const SIDE_SHARE: f32 = 0.5;

fn couple_estimate(table: &Table, lead: &Lead, record: Record, heap: Nimber) -> Estimate {
    let known = table.couple(lead.fingerprint, record, heap);
    known.unwrap_or_else(|| lead.guess.couple(heap))
}

/// The least nimber from `least` on that a land may have, and the estimate of that couple.
fn next_test(table: &Table, lead: &Lead, record: Record, least: Nimber) -> (Nimber, Estimate) {
    let mut heap = least;
    loop {
        let estimate = couple_estimate(table, lead, record, heap);
        if estimate.outcome() != Some(Outcome::Win) {
            return (heap, estimate);
        }
        heap.0 += 1;
    }
}

/// What to do next about a sum.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The land to search, by its place among the leads, and its heap.
    pub(super) lead: usize,
    pub(super) heap: Nimber,
    pub(super) couple: Estimate,
    /// Whether other lands wait for this one's nimber.
    pub(super) is_test: bool,
    /// The estimate of the whole sum.
    pub(super) sum: Estimate,
}

/// The leads come easiest first, and the first has no nimber below `least`. A sum that the table
/// settles has no step, only an outcome.
pub(super) fn plan(
    table: &Table,
    leads: &[Lead],
    mut heap: Nimber,
    least: Nimber,
) -> Result<Step, Outcome> {
    let mut first_test = None;
    let mut finding = 0.0;
    let mut hardest: Option<(usize, Record)> = None;
    for (index, lead) in leads.iter().enumerate() {
        let record = table.get(lead.fingerprint);
        if let Some(nimber) = record.nimber() {
            heap += nimber;
        } else if let Some((side, record)) = hardest.replace((index, record)) {
            let least = if side == 0 { least } else { Nimber::ZERO };
            let (nimber, test) = next_test(table, &leads[side], record, least);
            finding += test.win().min(test.loss()) + SIDE_SHARE * leads[side].guess.loss;
            first_test.get_or_insert((side, nimber, test));
        }
    }
    let Some((main, record)) = hardest else {
        return Err(heap.outcome());
    };
    let Some((side, nimber, test)) = first_test else {
        let couple = couple_estimate(table, &leads[main], record, heap);
        return couple.outcome().map_or(
            Ok(Step {
                lead: main,
                heap,
                couple,
                is_test: false,
                sum: couple,
            }),
            Err,
        );
    };
    let rest = leads[main].guess;
    Ok(Step {
        lead: side,
        heap: nimber,
        couple: test,
        is_test: true,
        sum: if is_hopeless(test) {
            hopeless()
        } else {
            Estimate::open(finding + rest.win, finding + rest.loss)
        },
    })
}

#[inline]
pub(super) fn estimate(table: &Table, leads: &[Lead], heap: Nimber) -> Estimate {
    plan(table, leads, heap, Nimber::ZERO).map_or_else(Estimate::proved, |step| step.sum)
}

impl Search<'_> {
    pub(crate) fn enter_couple(
        &mut self,
        position: &Position,
        heap: Nimber,
        limits: Limits,
    ) -> Estimate {
        self.glimpse(position.lands());
        let folded = self.fold_children();
        let whole = &folded.children[0];
        let (leads, heap) = (folded.leads_of(whole), heap + whole.known);
        let known = estimate(&self.shared.table, leads, heap);
        if limits.are_reached(known) {
            return known;
        }
        self.sum(position.lands(), leads, heap, limits)
    }

    /// What the tests prove is kept here too, so that a table that forgets cannot stall the sum.
    pub(super) fn sum(
        &mut self,
        lands: &[Land],
        mut leads: &[Lead],
        mut heap: Nimber,
        limits: Limits,
    ) -> Estimate {
        let mut least = Nimber::ZERO;
        let mut returned = crate::numbers::unvisited();
        let mut has_searched = false;
        loop {
            let step = match plan(&self.shared.table, leads, heap, least) {
                Ok(step) => step,
                Err(outcome) => return Estimate::proved(outcome),
            };
            if has_searched && self.must_return(step.sum, limits) {
                return step.sum;
            }
            has_searched = true;
            let lead = &leads[step.lead];
            let land = &lands[usize::from(lead.place)];
            if !step.is_test {
                return self.couple(land, lead, step.heap, limits);
            }

            // The sum's numbers both grow with the lesser of the test's.
            let room = (limits.win - step.sum.win()).min(limits.loss - step.sum.loss());
            let mut test_limits = Limits::NONE;
            if step.couple.win() < step.couple.loss() {
                test_limits.win = step.couple.win() + room;
            } else {
                test_limits.loss = step.couple.loss() + room;
            }
            let test_limits = test_limits.beyond(returned);
            let tested = self.couple(land, lead, step.heap, test_limits);
            returned = crate::numbers::unvisited();
            match tested.outcome() {
                None if is_hopeless(tested) => return tested,
                None => returned = tested,
                Some(_) if step.lead > 0 => {
                    // The lands before it were known a moment ago.
                    while let Some(nimber) = leads
                        .first()
                        .and_then(|lead| self.shared.table.get(lead.fingerprint).nimber())
                    {
                        (leads, heap, least) = (&leads[1..], heap + nimber, Nimber::ZERO);
                    }
                }
                Some(Outcome::Win) => least = Nimber(step.heap.0 + 1),
                Some(Outcome::Loss) => {
                    (leads, heap, least) = (&leads[1..], heap + step.heap, Nimber::ZERO);
                }
            }
        }
    }
}
