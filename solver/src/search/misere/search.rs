//! The search of a misère sum.

use hashbrown::HashSet;
use sprouts_games::{Fingerprint, Nimber, Node, Outcome, ProofNumbers, Subject, TooManyMoves};

use super::allocation::Expectation;
use super::moves::{Listed, Listing, Moves};
use super::sum::{Sum, Totals};
use crate::Level;
use crate::proof_numbers::{Selection, Thresholds, hopeless};
use crate::search::handover::Scope;
use crate::search::searcher::{CHILDREN_ASKED, Search, Visit};
use crate::search::team;

/// A proved sum, for training.
pub(crate) struct Step {
    pub(crate) sum: Sum,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) reason: Reason,
}

pub(crate) enum Reason {
    /// It is won by this child.
    Move(Fingerprint),
    /// It is lost, and these are its children.
    AllMoves(Vec<Fingerprint>),
    /// It has the outcome of this sum, in which more lands are trees.
    Same(Fingerprint, Outcome),
}

impl Search<'_> {
    /// Searches a sum whose totals do not give its outcome.
    pub(super) fn misere(
        &mut self,
        sum: &Sum,
        thresholds: Thresholds,
        expectation: Expectation,
    ) -> ProofNumbers {
        let forest = &self.shared.forest;
        let totals = sum.totals(forest);
        let mut visit = Visit {
            fingerprint: totals.fingerprint(),
            heap: Nimber::ZERO,
            estimate: hopeless(),
            lacks: 0,
            began: self.children,
        };
        self.arrive(&visit);
        let is_new = self.shared.table.get(visit.fingerprint).is_empty();
        let is_news = match self.ripened(sum, is_new) {
            Some(riper) => {
                self.search_in_place_of(sum, &riper, thresholds, expectation, &mut visit);
                true
            }
            None => self.search_sum(sum, totals, is_new, thresholds, expectation, &mut visit),
        };
        if is_news {
            self.file(&visit, Scope::Sum, || Node::Misere(sum.named(forest)));
        }
        self.depart(&visit);
        visit.estimate
    }

    fn search_in_place_of(
        &mut self,
        sum: &Sum,
        riper: &Sum,
        thresholds: Thresholds,
        expectation: Expectation,
        visit: &mut Visit,
    ) {
        let totals = riper.totals(&self.shared.forest);
        let known = self.shared.look_up(&totals);
        let known = known.filter(|&known| thresholds.are_reached(known));
        visit.estimate = known.unwrap_or_else(|| self.misere(riper, thresholds, expectation));
        if let Some(outcome) = visit.estimate.outcome() {
            self.record(sum, visit, || Reason::Same(totals.fingerprint(), outcome));
        }
    }

    /// Leaves the result in `visit`. Returns false if the table had it already.
    fn search_sum(
        &mut self,
        sum: &Sum,
        totals: Totals,
        is_new: bool,
        thresholds: Thresholds,
        expectation: Expectation,
        visit: &mut Visit,
    ) -> bool {
        let first = self.local.misere.path.len();
        let listing = Listing {
            is_new,
            may_stop: true,
        };
        let is_news = match self.list_moves(sum, totals, listing) {
            Ok(Listed::Open(moves)) => {
                self.search_moves(&moves, first, thresholds, expectation, visit)
            }
            Ok(Listed::Won(lost)) => {
                visit.estimate = ProofNumbers::proved(Outcome::Win);
                self.record(sum, visit, || Reason::Move(lost));
                true
            }
            Err(TooManyMoves) => true,
        };
        self.local.misere.path.truncate(first);
        is_news
    }

    fn search_moves(
        &mut self,
        moves: &Moves,
        first: usize,
        thresholds: Thresholds,
        expectation: Expectation,
        visit: &mut Visit,
    ) -> bool {
        let mut allocation = self.allocation(expectation, visit);
        loop {
            let open = &self.local.misere.path[first..];
            let selection = Selection::of(open.iter().map(|child| child.estimate));
            visit.estimate = selection.estimate();
            match visit.estimate.outcome() {
                Some(Outcome::Win) => {
                    let lost = open[selection.best].fingerprint;
                    self.record(moves.sum, visit, || Reason::Move(lost));
                    return true;
                }
                Some(Outcome::Loss) => {
                    let children = || Reason::AllMoves(moves.fingerprints().collect());
                    self.record(moves.sum, visit, children);
                    return true;
                }
                None if self.must_return(visit.estimate, thresholds) => {
                    let open = open.len();
                    self.note_level(visit.estimate, |search| search.level(moves, open, visit));
                    return true;
                }
                None => {}
            }

            if self.is_time_to_ask(visit) {
                self.ask_about_moves(moves, first);
            }
            let latest = match allocation.plain_until.saturating_sub(self.children) {
                0 => self.take_turn(moves, first, visit, &mut allocation),
                children => {
                    let (best, thresholds) = self.choose(moves, first, &selection, thresholds);
                    self.enter_move(moves, first + best, thresholds, Expectation::None, children);
                    Some(first + best)
                }
            };
            if let Some(settled) = self.settled(visit.fingerprint, Nimber::ZERO) {
                visit.estimate = settled;
                return false;
            }
            self.refresh_moves(first, latest);
        }
    }

    /// The open child that the proof numbers favour, and how far to search it.
    #[inline]
    fn choose(
        &self,
        moves: &Moves,
        first: usize,
        selection: &Selection,
        thresholds: Thresholds,
    ) -> (usize, Thresholds) {
        let open = &self.local.misere.path[first..];
        let (best, thresholds) = team::choose(
            open,
            selection,
            thresholds,
            |open| open.estimate,
            |open| self.shared.team.threads_in(open.fingerprint),
            |open| moves.loss_chance(open.source),
        );
        let child = &open[best];
        (
            best,
            thresholds.beyond(child.estimate).beyond(child.returned),
        )
    }

    /// Searches the child at `place` on the path for at most `children`.
    #[inline]
    pub(super) fn enter_move(
        &mut self,
        moves: &Moves,
        place: usize,
        thresholds: Thresholds,
        expectation: Expectation,
        children: u64,
    ) {
        let sum = self.sum_after(moves, self.local.misere.path[place].source);
        let forest = &self.shared.forest;
        let returned = self.within(children, |search| {
            search.profiled(
                true,
                || Node::Misere(sum.named(forest)),
                |search| search.misere(&sum, thresholds, expectation),
            )
        });
        let child = &mut self.local.misere.path[place];
        (child.estimate, child.returned) = (returned, returned);
    }

    #[cold]
    fn level(&self, moves: &Moves, open: usize, visit: &Visit) -> Level {
        let distinct = HashSet::<_>::from_iter(moves.fingerprints()).len();
        let earlier_cost = self.shared.cost_of(visit.fingerprint);
        Level {
            node: Node::Misere(moves.sum.named(&self.shared.forest)),
            open,
            refuted: distinct.saturating_sub(open),
            cost: earlier_cost + self.children - visit.began,
        }
    }

    /// Brings the children from `first` on up to date, since searching one often settles its
    /// siblings, and drops those that are won. The child at `latest` has just been searched.
    fn refresh_moves(&mut self, first: usize, latest: Option<usize>) {
        let path = &mut self.local.misere.path;
        let mut kept = first;
        for place in first..path.len() {
            let mut child = path[place];
            if Some(place) != latest {
                child.estimate = self
                    .shared
                    .filed(child.fingerprint)
                    .unwrap_or(child.estimate);
            }
            path[kept] = child;
            kept += usize::from(child.estimate.outcome() != Some(Outcome::Win));
        }
        path.truncate(kept);
    }

    /// Asks the store about a sum, and its open children from `first` on.
    #[cold]
    fn ask_about_moves(&mut self, moves: &Moves, first: usize) {
        let forest = &self.shared.forest;
        let mut subjects = vec![Subject::Misere(moves.sum.named(forest))];
        for place in (first..self.local.misere.path.len()).take(CHILDREN_ASKED) {
            let child = self.sum_after(moves, self.local.misere.path[place].source);
            subjects.push(Subject::Misere(child.named(forest)));
        }
        self.shared.outbox.lock().ask(subjects);
    }

    #[inline]
    fn record(&mut self, sum: &Sum, visit: &Visit, reason: impl FnOnce() -> Reason) {
        if let Some(steps) = &mut self.local.misere.steps {
            steps.push(Step {
                sum: sum.clone(),
                fingerprint: visit.fingerprint,
                reason: reason(),
            });
        }
    }
}
