//! How a fragment acts in every land, worked out from all its moves.
//!
//! The rest of a land can do only one thing to a fragment, which is to use up a shared spot. So a
//! fragment is a game with two kinds of move: its own *options*, and those *losses*.

use std::collections::{BTreeSet, HashMap};

use crate::catalogue::{Catalogue, LandId};
use crate::fragment::{MOST_SHARED, Marked, marker};
use crate::isomorphism::Graph;
use crate::land::{Land, Spot};
use crate::moves::each_move;
use crate::{Checked, Play};

/// A behaviour by its number, beside a heap. Fragments with one name can replace each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Name {
    number: usize,
    heap: usize,
}

impl Name {
    fn plus_heap(self, heap: usize) -> Self {
        let heap = self.heap ^ heap;
        Self { heap, ..self }
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Behaviour {
    options: BTreeSet<Name>,
    /// There is none for a spot that is dead.
    losses: [Option<Name>; MOST_SHARED],
}

/// All that has been worked out. None of it comes from a proof.
pub(crate) struct Behaviours {
    play: Play,
    known: Vec<Behaviour>,
    numbers: HashMap<Behaviour, usize>,
    lands: Catalogue,
    fragments: HashMap<Vec<LandId>, Name>,
}

impl Behaviours {
    pub(crate) fn new(play: Play) -> Self {
        Self {
            play,
            known: vec![Behaviour::default()],
            numbers: HashMap::new(),
            lands: Catalogue::default(),
            fragments: HashMap::new(),
        }
    }

    pub(crate) fn act_alike(&mut self, a: &Marked, b: &Marked) -> Checked<bool> {
        let ours = self.name(a.regions.clone())?.plus_heap(a.heap);
        Ok(ours == self.name(b.regions.clone())?.plus_heap(b.heap))
    }

    fn name(&mut self, mut regions: Land) -> Checked<Name> {
        (regions.0).retain(|it| marker(it).is_none() || it.spots().next().is_some());
        let lands = regions.reduced();
        let ids = lands.iter().map(|it| self.lands.find_or_add(Graph::of(it)));
        let mut ids = ids.collect::<Checked<Vec<_>>>()?;
        ids.sort_unstable();
        if let Some(&name) = self.fragments.get(&ids) {
            return Ok(name);
        }

        let whole = Land(lands.into_iter().flat_map(|land| land.0).collect());
        let mut ours = Behaviour::default();
        each_move(&whole, &mut |it| {
            if marker(&whole.0[it.region]).is_none() {
                ours.options.insert(self.name(it.play(&whole))?);
            }
            Ok(())
        })?;
        for (index, region) in whole.0.iter().enumerate() {
            if let Some(number) = marker(region) {
                let mut rest = whole.clone();
                rest.0.remove(index);
                let letters = region.spots().filter(|it| matches!(it, Spot::Letter(_)));
                letters.for_each(|letter| rest.kill(letter));
                ours.losses[number] = Some(self.name(rest)?);
            }
        }
        let name = self.simpler(&ours).unwrap_or_else(|| self.own_name(ours));
        self.fragments.insert(ids, name);
        Ok(name)
    }

    fn own_name(&mut self, ours: Behaviour) -> Name {
        let number = *self.numbers.entry(ours).or_insert_with_key(|ours| {
            self.known.push(ours.clone());
            self.known.len() - 1
        });
        Name { number, heap: 0 }
    }

    fn behaviour(&self, name: Name) -> Behaviour {
        let Behaviour { options, losses } = &self.known[name.number];
        let in_heap = (0..name.heap).map(|heap| Name { heap, ..name });
        let options = options.iter().map(|it| it.plus_heap(name.heap));
        Behaviour {
            options: options.chain(in_heap).collect(),
            losses: losses.map(|loss| loss.map(|it| it.plus_heap(name.heap))),
        }
    }

    /// A behaviour up to two moves below `ours`, beside a heap, that acts like it.
    fn simpler(&self, ours: &Behaviour) -> Option<Name> {
        let below = ours.options.iter().map(|it| &self.known[it.number].options);
        let near = below.flatten().chain(&ours.options).map(|it| it.number);
        let candidates = BTreeSet::from_iter(near.chain([0])).into_iter();
        let mut candidates = candidates.filter_map(|number| {
            let mut heaps = (0..).map(|heap| Name { number, heap });
            heaps.find(|name| !ours.options.contains(name))
        });
        candidates.find(|&name| self.acts_like(ours, name))
    }

    /// G acts like X if it has X's losses and all X's options, and each of its other options has X
    /// as an option. In misère play, if X has no options, G must also be won.
    fn acts_like(&self, ours: &Behaviour, name: Name) -> bool {
        let theirs = self.behaviour(name);
        let mut others = ours.options.difference(&theirs.options);
        ours.losses == theirs.losses
            && ours.options.is_superset(&theirs.options)
            && others.all(|&other| self.behaviour(other).options.contains(&name))
            && (self.play == Play::Normal
                || name.heap <= 1 && (!theirs.options.is_empty() || self.is_misere_win(ours)))
    }

    /// When the rest has no moves.
    fn is_misere_win(&self, ours: &Behaviour) -> bool {
        let is_lost = |&option: &Name| !self.is_misere_win(&self.behaviour(option));
        ours.options.is_empty() || ours.options.iter().any(is_lost)
    }
}
