//! How a costly misère sum shares out its work: in turns, by what each child has really cost.
//!
//! A large sum often has a dozen winning moves, whose proofs differ in cost a hundredfold. Proof
//! numbers cannot tell them apart, and stay with whichever they entered first. Every turn is chosen
//! from the table alone, so a search may be called in short slices.

use fastrand::Rng;
use sprouts_games::{Fingerprint, Outcome};

use super::moves::{Listed, Listing, Moves, OpenChild};
use super::precedent::Precedent;
use super::sum::Sum;
use crate::proof_numbers::{Thresholds, is_hopeless};
use crate::search::searcher::{Search, Visit};
use crate::transposition_table::salted;

/// A sum is left to its proof numbers until it has cost this many children.
const LONG_SEARCH: u64 = 1_000_000;
/// One that should be lost is left to them for this many more for each of its open moves.
const WORK_PER_OPEN_MOVE: u64 = 400_000;
/// A turn lasts for the sum's cost so far, divided by this.
const TURN_DIVISOR: u64 = 12;

/// These shares of the turns still follow the proof numbers, in case the precedents mislead.
const PLAIN_SHARE_IF_WON: f32 = 0.125;
const PLAIN_SHARE_IF_LOST: f32 = 0.08;
/// The open analogues of a sum's moves share this part of its cost.
const ANALOGUE_SHARE: f32 = 0.04;
/// So do its favourites, which are the moves whose analogues are lost.
const FAVOURITE_SHARE: f32 = 0.06;

/// The work that a move still needs is taken as its cost plus `FIRST_TRY`, times this power of one more
/// than its open replies.
const REPLY_POWER: f32 = 1.7;
const FIRST_TRY: u64 = 300_000;
/// A first try refutes most replies, so no more than this many count.
const MOST_REPLIES: u32 = 30;
/// What the guide's chance for a move is multiplied by, if its analogue is won or still open.
const IF_ANALOGUE_WON: f32 = 0.02;
const IF_ANALOGUE_OPEN: f32 = 0.1;
const LEAST_CHANCE: f32 = 1e-6;

/// Far from the salts of heaps and trees.
const REPLIES_SALT: u64 = 1 << 33;

/// The outcome that a sum's turns try to prove, once it has become costly.
#[derive(Clone, Copy)]
pub(super) enum Expectation {
    /// It takes no turns, and follows its proof numbers throughout.
    None,
    OfAnalogue,
    Known(Outcome),
}

/// The turns of one visit to a sum.
pub(super) struct Allocation {
    expectation: Expectation,
    earlier_cost: u64,
    /// The sum follows its proof numbers until the count of children reaches this.
    pub(super) plain_until: u64,
}

/// A turn that leaves the proof numbers aside.
enum Turn {
    /// For the open child at this place, which is expected to have this outcome.
    Child(usize, Outcome),
    Analogue(Sum),
}

/// The item that has cost least, and the children that it is due, if it is well short of an equal
/// part of `work`.
fn neediest<T>(items: Vec<(u64, T)>, work: f32) -> Option<(T, u64)> {
    let due = (work / items.len() as f32) as u64;
    let (cost, item) = items.into_iter().min_by_key(|(cost, _)| *cost)?;
    (2 * cost < due).then(|| (item, due - cost))
}

impl Search<'_> {
    #[inline]
    pub(super) fn allocation(&self, expectation: Expectation, visit: &Visit) -> Allocation {
        let (earlier_cost, plain_until) = match expectation {
            Expectation::None => (0, u64::MAX),
            _ => {
                let cost = self.shared.cost_of(visit.fingerprint);
                (cost, visit.began + LONG_SEARCH.saturating_sub(cost))
            }
        };
        Allocation {
            expectation,
            earlier_cost,
            plain_until,
        }
    }

    /// Takes a turn for a sum whose open children begin at `first`, or grants one to its proof
    /// numbers. Returns the place on the path of the child that it searched.
    #[cold]
    pub(super) fn take_turn(
        &mut self,
        moves: &Moves,
        first: usize,
        visit: &Visit,
        allocation: &mut Allocation,
    ) -> Option<usize> {
        let spent = allocation.earlier_cost + self.children - visit.began;
        let draw = Rng::with_seed(visit.fingerprint.0[0] ^ spent).f32();
        let turn = self.choose_turn(moves, first, spent, allocation.expectation, draw);
        let began = self.children;
        let latest = turn.and_then(|(turn, children)| match turn {
            Turn::Child(place, outcome) => {
                let (place, expectation) = (first + place, Expectation::Known(outcome));
                self.enter_move(moves, place, Thresholds::NONE, expectation, children);
                Some(place)
            }
            Turn::Analogue(analogue) => {
                self.search_analogue(&analogue, children);
                None
            }
        });
        // Also after a turn that cost nothing, which a table that forgets could choose for ever.
        if self.children == began {
            allocation.plain_until = began + spent / TURN_DIVISOR;
        }
        latest
    }

    /// A turn and its length in children, or nothing for a turn of the proof numbers. `draw` is
    /// spread evenly from 0 to 1.
    fn choose_turn(
        &mut self,
        moves: &Moves,
        first: usize,
        spent: u64,
        expectation: Expectation,
        draw: f32,
    ) -> Option<(Turn, u64)> {
        let expected = match expectation {
            Expectation::None => return None,
            Expectation::Known(outcome) => outcome,
            Expectation::OfAnalogue => match self.precedent_of(moves.sum) {
                Precedent::None => return None,
                Precedent::Proved(outcome) => outcome,
                Precedent::Open { analogue, cost } => {
                    let analogue = vec![(cost, Turn::Analogue(analogue))];
                    return neediest(analogue, spent as f32 * ANALOGUE_SHARE);
                }
            },
        };
        let open = self.local.misere.path[first..].iter().copied().enumerate();
        let open = Vec::from_iter(open.filter(|(_, child)| !is_hopeless(child.estimate)));
        match expected {
            Outcome::Win if draw < PLAIN_SHARE_IF_WON => None,
            Outcome::Win => self.turn_towards_win(moves, &open, spent),
            Outcome::Loss if draw < PLAIN_SHARE_IF_LOST => None,
            Outcome::Loss => self.turn_towards_loss(&open, spent),
        }
    }

    /// The costliest move goes first, so that little is wasted if the sum is given up.
    fn turn_towards_loss(&self, open: &[(usize, OpenChild)], spent: u64) -> Option<(Turn, u64)> {
        let (place, _) =
            (open.iter()).max_by_key(|(_, child)| self.shared.cost_of(child.fingerprint))?;
        let is_time = spent >= LONG_SEARCH + WORK_PER_OPEN_MOVE * open.len() as u64;
        is_time.then_some((Turn::Child(*place, Outcome::Win), spent / TURN_DIVISOR))
    }

    /// Open analogues go first, then short tries of the favourites, and then the move that promises
    /// to be the cheapest.
    fn turn_towards_win(
        &mut self,
        moves: &Moves,
        open: &[(usize, OpenChild)],
        spent: u64,
    ) -> Option<(Turn, u64)> {
        let (mut analogues, mut favourites, mut rivals) = (Vec::new(), Vec::new(), Vec::new());
        for &(place, child) in open {
            let sum = self.sum_after(moves, child.source);
            let cost = self.shared.cost_of(child.fingerprint);
            let guess = moves.loss_chance(child.source);
            let chance = match self.precedent_of(&sum) {
                Precedent::None => guess,
                Precedent::Proved(Outcome::Win) => guess * IF_ANALOGUE_WON,
                Precedent::Proved(Outcome::Loss) => {
                    favourites.push((cost, Turn::Child(place, Outcome::Loss)));
                    1.0
                }
                Precedent::Open { analogue, cost } => {
                    analogues.push((cost, Turn::Analogue(analogue)));
                    guess * IF_ANALOGUE_OPEN
                }
            };
            let replies = self.open_replies(&sum, child.fingerprint, cost);
            let work = (cost + FIRST_TRY) as f32 * (replies as f32 + 1.0).powf(REPLY_POWER);
            rivals.push((work / chance.max(LEAST_CHANCE), place, cost));
        }
        let (_, place, cost) = rivals.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let children = (FIRST_TRY + cost / 2).min(FIRST_TRY.max(spent / TURN_DIVISOR));
        neediest(analogues, spent as f32 * ANALOGUE_SHARE)
            .or_else(|| neediest(favourites, spent as f32 * FAVOURITE_SHARE))
            .or(Some((Turn::Child(place, Outcome::Loss), children)))
    }

    /// How many moves of a sum are not refuted, up to [`MOST_REPLIES`]. The table keeps the count
    /// until the sum's `cost` changes.
    fn open_replies(&mut self, sum: &Sum, fingerprint: Fingerprint, cost: u64) -> u32 {
        if cost <= FIRST_TRY / 4 {
            return MOST_REPLIES;
        }
        let (table, key) = (&self.shared.table, salted(fingerprint, REPLIES_SALT));
        let record = table.get(key);
        if let Some(count) = record.value().filter(|_| record.cost() == cost) {
            return count;
        }
        let riper = self.ripened(sum, false);
        let (sum, first) = (riper.as_ref().unwrap_or(sum), self.local.misere.path.len());
        let listing = Listing {
            is_new: false,
            may_stop: true,
        };
        // A sum that is won or too wide counts as nearly done, since one visit will file it as such.
        let count = match self.list_moves(sum, sum.totals(&self.shared.forest), listing) {
            Ok(Listed::Open(_)) => MOST_REPLIES.min((self.local.misere.path.len() - first) as u32),
            Ok(Listed::Won(_)) | Err(_) => 0,
        };
        self.local.misere.path.truncate(first);
        table.update(key, |record| {
            record.set_value(count);
            record.set_cost(cost);
        });
        count
    }
}
