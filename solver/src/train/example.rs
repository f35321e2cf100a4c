//! What a finished search teaches about each land that it entered.
//!
//! The work that a proof took says little, since it depends on what the table held. The size of
//! the proof written out as a tree belongs to the land alone, so that is what the guide learns.

use fastrand::Rng;
use hashbrown::HashMap;
use sprouts_games::{Children, Fact, Fingerprint, GameId, Glimpse, Land, Mover, Nimber};

use crate::guide::network::HEAP_CLASSES;
use crate::table::mask_of;

/// What is known of one land. An unknown size is infinite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub(super) nimber: Option<Nimber>,
    /// A mask of nimbers that it lacks.
    pub(super) lacks: u32,
    pub(super) loss_size: f32,
    pub(super) win_sizes: [f32; HEAP_CLASSES],
}

const UNKNOWN: Label = Label {
    nimber: None,
    lacks: 0,
    loss_size: f32::INFINITY,
    win_sizes: [f32::INFINITY; HEAP_CLASSES],
};

/// A land, and what a search found out about it.
#[derive(Clone, Debug)]
pub struct Example {
    pub(super) land: Land,
    pub(super) label: Label,
}

struct Entry {
    land: Land,
    lives: u32,
    label: Label,
}

/// The facts of one search.
pub(super) struct Proofs {
    mover: Box<dyn Mover>,
    children: Children,
    entries: Vec<Entry>,
    places: HashMap<Fingerprint, u32>,
}

impl Proofs {
    pub(super) fn new(game: GameId) -> Self {
        Self {
            mover: game.rules().nimber_mover(1 << 27),
            children: Children::default(),
            entries: Vec::new(),
            places: HashMap::new(),
        }
    }

    pub(super) fn add(&mut self, fact: Fact) {
        let has_it = matches!(fact, Fact::Nimber(..));
        let (Fact::Nimber(land, nimber) | Fact::NotNimber(land, nimber)) = fact else {
            return;
        };
        self.mover
            .glimpse(std::slice::from_ref(&land), &mut self.children);
        let Glimpse {
            fingerprint, lives, ..
        } = self.children.lands()[0];
        let place = *self.places.entry(fingerprint).or_insert_with(|| {
            self.entries.push(Entry {
                land,
                lives,
                label: UNKNOWN,
            });
            self.entries.len() as u32 - 1
        });
        let label = &mut self.entries[place as usize].label;
        if has_it {
            label.nimber = Some(nimber);
        } else {
            label.lacks |= mask_of(nimber);
        }
    }

    /// Sizes the proofs, smallest lands first, and returns about `most` lands of each size at most.
    /// A wrong turn costs more the higher up it is, so the few large lands must not be drowned.
    pub(super) fn examples(mut self, most: usize, rng: &mut Rng) -> Vec<Example> {
        let mut order: Vec<usize> = (0..self.entries.len()).collect();
        order.sort_by_key(|&place| self.entries[place].lives);
        let peers = order.chunk_by(|&a, &b| self.entries[a].lives == self.entries[b].lives);
        let mut examples = Vec::new();
        for peers in peers.collect::<Vec<_>>() {
            for &place in peers {
                // An exact nimber says more, and is rarer.
                let is_exact = self.entries[place].label.nimber.is_some();
                let is_example = rng.usize(..peers.len()) < if is_exact { 4 * most } else { most };
                let label = self.sized(place, is_exact || is_example);
                let entry = &mut self.entries[place];
                entry.label = label;
                examples.extend(is_example.then(|| Example {
                    land: entry.land.clone(),
                    label,
                }));
            }
        }
        examples
    }

    /// The label with its sizes. Unless `is_thorough`, it takes the first wins that it finds.
    fn sized(&mut self, place: usize, is_thorough: bool) -> Label {
        let Entry { land, label, .. } = &self.entries[place];
        let mut label = *label;
        let label_of = |land: &Glimpse| {
            let place = self.places.get(&land.fingerprint);
            place.map_or(UNKNOWN, |&place| self.entries[place as usize].label)
        };
        let (mut checked, mut wanted) = (0, label.lacks);
        let mut has_all_wins = |children: &Children| {
            for index in std::mem::replace(&mut checked, children.count())..children.count() {
                if let Some((nimber, _)) = exact(children.get(index).1.iter().map(label_of)) {
                    wanted &= !mask_of(nimber + children.heap(index));
                }
            }
            wanted == 0
        };
        let mut enough = |children: &Children| !is_thorough && has_all_wins(children);
        if self
            .mover
            .expand(land, &mut self.children, &mut enough)
            .is_err()
        {
            return label;
        }
        let moves = self.children.count() as f32;
        let mut refutations = 0.0;
        let mut lands = Vec::new();
        for index in 0..self.children.count() {
            lands.clear();
            lands.extend(self.children.get(index).1.iter().map(label_of));
            if let Some((nimber, size)) = exact(lands.iter().copied()) {
                let nimber = nimber + self.children.heap(index);
                label.lacks |= mask_of(nimber);
                if let Some(win_size) = label.win_sizes.get_mut(usize::from(nimber.0)) {
                    *win_size = win_size.min(moves + size);
                }
            }
            if let Some(nimber) = label.nimber {
                // Unknown when equal lands cancelled, or beside a large heap.
                refutations +=
                    win_size(&mut lands, nimber + self.children.heap(index)).unwrap_or(moves);
            }
        }
        if let Some(nimber) = label.nimber {
            let (smaller, larger) = label
                .win_sizes
                .split_at_mut(usize::from(nimber.0).min(HEAP_CLASSES));
            let in_heap: f32 = smaller.iter().filter(|size| size.is_finite()).sum();
            label.loss_size = (moves + refutations + in_heap).min(1e30);
            for size in larger.iter_mut().skip(1) {
                *size = size.min(label.loss_size);
            }
        }
        label
    }
}

/// The nimber of a sum and the size of its proof, if every land's is known.
fn exact(mut lands: impl Iterator<Item = Label>) -> Option<(Nimber, f32)> {
    lands.try_fold((Nimber::ZERO, 0.0), |(nimber, size), land| {
        Some((nimber + land.nimber?, size + land.loss_size))
    })
}

/// The size of the proof that a sum beside `heap` is won: the nimbers of all lands but the
/// hardest, and a win there.
fn win_size(lands: &mut [Label], heap: Nimber) -> Option<f32> {
    lands.sort_by(|a, b| a.loss_size.total_cmp(&b.loss_size));
    let Some((hardest, sides)) = lands.split_last() else {
        return Some(0.0);
    };
    let (nimber, size) = exact(sides.iter().copied())?;
    let win = hardest.win_sizes.get(usize::from((heap + nimber).0));
    Some(size + *win.unwrap_or(&hardest.loss_size)).filter(|size| size.is_finite())
}
