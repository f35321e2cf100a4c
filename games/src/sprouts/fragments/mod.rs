//! Fragments that can replace each other in any land.
//!
//! A fragment is a few regions that meet the rest of a land in a few spots. The rest can only use
//! those spots up, so many fragments act exactly like a smaller one beside a nim-heap: `0.A` like
//! `2A`, and `22A` like `2A` and `*1`. Each such rule is proved here when it is first needed.
//! `docs/search.md` has the argument.

mod kind;
mod peel;
mod prove;

use hashbrown::HashMap;

use self::kind::Kinds;
use self::peel::{Cluster, Rule};
use self::prove::Studied;
use super::board::Board;
use super::{key, notation};
use crate::{Fingerprint, Land, Nimber, Play, Position};

/// The most lives of a fragment, by the number of spots that it shares with the rest.
/// Larger ones cost more to prove than they save.
const MAX_LIVES: [u16; MAX_SHARED + 1] = [0, 6, 5];
const MAX_SHARED: usize = 2;

/// Away from its land, a fragment's shared spot `i` leads to a *marker*: a region with
/// `FIRST_MARKER + i` untouched spots, more than any real one, in which nobody moves.
const FIRST_MARKER: u16 = 2_000;
/// The same in a proof, where no land may be so large.
const FIRST_WRITTEN_MARKER: u16 = 10;

/// The two sums of a proof's `rule` step.
fn rule_text(fragment: &Position, simpler: &Position, heap: Nimber) -> String {
    let spelled = |land: &Land| {
        let mut regions = key::read_within(land.key(), usize::MAX).expect("the key was made here");
        for marker in regions.iter_mut().filter(|it| it.zeros >= FIRST_MARKER) {
            marker.zeros -= FIRST_MARKER - FIRST_WRITTEN_MARKER;
        }
        regions
    };
    let [fragment, simpler] = [fragment, simpler]
        .map(|it| notation::write(&Vec::from_iter(it.lands().iter().map(spelled))));
    match heap {
        Nimber::ZERO => format!("{fragment} {simpler}"),
        _ => format!("{fragment} {simpler}+{heap}"),
    }
}

/// What one generator has proved about fragments. It depends on the fragments alone, never on the
/// order in which they came, so all threads and workers simplify a land in the same way.
pub(super) struct Fragments {
    /// By a hash of how a fragment is put together: its place in `rules`.
    patterns: HashMap<Fingerprint, u32>,
    rules: Vec<Option<Rule>>,
    kinds: Kinds,
    studied: Vec<Studied>,
    places: HashMap<Position, u32>,
    clusters: Vec<Cluster>,
    /// Regions that may head a fragment.
    waiting: Vec<u16>,
    spare_boards: Vec<Board>,
}

impl Fragments {
    pub(super) fn new(play: Option<Play>) -> Self {
        Self {
            kinds: Kinds::new(play.unwrap_or(Play::Normal)),
            patterns: HashMap::new(),
            rules: Vec::new(),
            studied: Vec::new(),
            places: HashMap::new(),
            clusters: Vec::new(),
            waiting: Vec::new(),
            spare_boards: Vec::new(),
        }
    }

    /// Roughly the bytes in use.
    pub(super) fn memory(&self) -> usize {
        const STUDIED_BYTES: usize = 1_000;
        const RULE_BYTES: usize = 150;
        self.studied.len() * STUDIED_BYTES + self.rules.len() * RULE_BYTES
    }
}
