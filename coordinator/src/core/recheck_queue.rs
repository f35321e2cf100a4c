//! What is proved again next: conflicts, then new workers' first claims, then a sample of the rest.

use std::collections::{BTreeMap, VecDeque};

use sprouts_games::{GameId, Node, Outcome};
use sprouts_storage::SourceId;

use crate::Settings;
use crate::recheck::{Claim, Recheck, RecheckResult};
use crate::scheduler::Hold;

/// Of each kind, from each source.
const FIRST_CLAIMS: u32 = 4;
const FIRST_CHECK_CHILDREN: u64 = 20_000;
const LEAST_CHECK_CHILDREN: u64 = 1_000;
const CHECK_CHILDREN: u64 = 200_000;
/// About a minute of one thread.
const CONFLICT_CHILDREN: u64 = 50_000_000;
/// One wrong fact causes many conflicts. Those left out come up again if they still matter.
const MOST_CONFLICTS: usize = 8;
const MOST_SOURCES: usize = 1 << 16;
const MOST_CREDIT: f64 = 10.0 * CHECK_CHILDREN as f64;

/// How a claim came. Each way is sampled by itself, since reports are few and weigh the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Way {
    Fact,
    Report,
}

type Channel = (SourceId, Way);

#[derive(Default)]
pub(super) struct RecheckQueue {
    /// The share of workers' children that spot checks may take.
    share: f64,
    credit: f64,
    children_credited: u64,
    /// The open ones, with one that is being checked.
    pub(super) conflicts: VecDeque<Recheck>,
    pub(super) conflicts_met: u64,
    pub(super) claims_confirmed: u64,
    firsts: VecDeque<Recheck>,
    first_counts: BTreeMap<Channel, u32>,
    /// One claim of each channel, which are checked in turn.
    samples: BTreeMap<Channel, Recheck>,
    last_sampled: Option<Channel>,
    /// Set while the rechecker is at work, to what that means for answers.
    running: Option<Hold>,
}

impl RecheckQueue {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            share: settings.recheck * f64::from(settings.settles_conflicts),
            ..Self::default()
        }
    }

    pub(super) fn checks_at_all(&self) -> bool {
        self.share > 0.0
    }

    /// Whether the source is so new that its claims are checked at once.
    pub(super) fn is_new(&self, source: SourceId, way: Way) -> bool {
        let count = self.first_counts.get(&(source, way));
        count.is_none_or(|&count| count < FIRST_CLAIMS)
    }

    pub(super) fn wants(&self, source: SourceId, way: Way) -> bool {
        let has_room = self.firsts.len() + self.samples.len() < MOST_SOURCES;
        let is_sampled = self.samples.contains_key(&(source, way));
        self.checks_at_all() && has_room && (self.is_new(source, way) || !is_sampled)
    }

    /// The children that a check of the source's next claim may take.
    pub(super) fn budget(&self, source: SourceId, way: Way) -> u64 {
        match self.is_new(source, way) {
            true => self.first_budget(),
            false => CHECK_CHILDREN,
        }
    }

    /// Answers wait for first claims, so those of a whole new cluster get less each.
    fn first_budget(&self) -> u64 {
        let crowding = 1 + self.firsts.len() as u64 / u64::from(FIRST_CLAIMS);
        (FIRST_CHECK_CHILDREN / crowding).max(LEAST_CHECK_CHILDREN)
    }

    /// Takes a claim that it [`wants`](Self::wants).
    pub(super) fn note(
        &mut self,
        channel: Channel,
        game: GameId,
        epoch: u64,
        (node, outcome): (Node, Outcome),
    ) {
        let recheck = Recheck {
            game,
            epoch,
            node,
            claims: vec![(channel.0, Claim::Outcome(outcome))],
            budget: self.budget(channel.0, channel.1),
            conflict: None,
        };
        if !self.is_new(channel.0, channel.1) {
            self.samples.insert(channel, recheck);
            return;
        }
        if self.first_counts.len() >= 2 * MOST_SOURCES {
            self.first_counts.pop_first();
        }
        *self.first_counts.entry(channel).or_default() += 1;
        self.firsts.push_back(recheck);
    }

    /// Says whether the recheck was taken.
    pub(super) fn add_conflict(&mut self, recheck: Recheck) -> bool {
        let is_new = self
            .conflicts
            .iter()
            .all(|conflict| conflict.node != recheck.node);
        let is_taken = is_new && self.conflicts.len() < MOST_CONFLICTS;
        if is_taken {
            self.conflicts.push_back(Recheck {
                budget: CONFLICT_CHILDREN,
                ..recheck
            });
        }
        is_taken
    }

    /// The next recheck, if the rechecker is free and workers have generated enough `children` for it.
    pub(super) fn begin_next(&mut self, children: u64) -> Option<Recheck> {
        let earned = children - std::mem::replace(&mut self.children_credited, children);
        self.credit = MOST_CREDIT.min(self.credit + self.share * earned as f64);
        if self.running.is_some() {
            return None;
        }
        let first_budget = self.first_budget();
        let (hold, recheck) = if let Some(conflict) = self.conflicts.front() {
            (Hold::UntilSettled, conflict.clone())
        } else if let Some(first) = self.firsts.front_mut() {
            // A crowd may have come since it was noted.
            first.budget = first.budget.min(first_budget);
            (Hold::Briefly, first.clone())
        } else if self.credit > 0.0 {
            let later = self
                .last_sampled
                .and_then(|last| self.samples.range(last..).find(|(it, _)| **it != last));
            let channel = *later.or(self.samples.first_key_value())?.0;
            self.last_sampled = Some(channel);
            (Hold::No, self.samples.remove(&channel)?)
        } else {
            return None;
        };
        self.running = Some(hold);
        Some(recheck)
    }

    pub(super) fn finish(&mut self, result: &RecheckResult) {
        if self.running.take() == Some(Hold::No) {
            self.credit -= result.children as f64;
        }
        if result.recheck.conflict.is_some() {
            self.conflicts
                .retain(|conflict| conflict.node != result.recheck.node);
        } else {
            self.firsts.pop_front_if(|first| *first == result.recheck);
        }
    }

    pub(super) fn hold(&self) -> Hold {
        if !self.conflicts.is_empty() {
            Hold::UntilSettled
        } else if !self.firsts.is_empty() {
            Hold::Briefly
        } else {
            Hold::No
        }
    }

    /// The result that is out may never come, or comes too late. Its recheck is still on its list.
    pub(super) fn stop_waiting(&mut self) {
        self.running = None;
    }

    /// All that came of this source and of later ones is hidden now.
    pub(super) fn drop_firsts_from(&mut self, withdrawn: SourceId) {
        let is_older =
            |recheck: &Recheck| recheck.claims.iter().all(|(source, _)| *source < withdrawn);
        self.firsts.retain(is_older);
    }

    /// Every worker will be a new source. First claims stay, since their facts may too.
    pub(super) fn forget_sources(&mut self) {
        self.first_counts.clear();
        self.samples.clear();
    }
}
