//! The children of a large land, with trees for the lands that have one. They serve every sum
//! that holds the land.

use std::ops::Range;
use std::sync::Arc;

use sprouts_games::{
    Children, Fingerprint, Land, LandSummary, MoveId, Nimber, Outcome, TooManyMoves,
};

use super::sum::{Component, Totals};
use super::{Scratch, TreeId};
use crate::search::searcher::Search;
use crate::search::solver::Shared;

pub(super) struct Child {
    pub(super) id: MoveId,
    pub(super) totals: Totals,
    pub(super) history: Option<f32>,
    components: Range<u32>,
    trees: Range<u32>,
}

pub(crate) struct Expansion {
    pub(super) children: Vec<Child>,
    components: Vec<Component>,
    /// Any `*1` is factored out of them, and into their child's totals.
    trees: Vec<TreeId>,
}

impl Expansion {
    #[inline]
    pub(super) fn components_of(&self, child: &Child) -> &[Component] {
        &self.components[child.components.start as usize..child.components.end as usize]
    }

    #[inline]
    pub(super) fn trees_of(&self, child: &Child) -> &[TreeId] {
        &self.trees[child.trees.start as usize..child.trees.end as usize]
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.children[..])
            + size_of_val(&self.components[..])
            + size_of_val(&self.trees[..])
    }
}

pub(super) enum Expanded {
    Whole(Arc<Expansion>),
    /// This child of the sum is lost, so the rest were not made.
    Won(Fingerprint),
}

/// A land of a child, before any new tree is built.
enum Met {
    Tree(TreeId),
    Small,
    Large(Component),
}

impl Shared {
    /// The totals of a child, unless it has a small land whose tree is still to be built.
    #[inline]
    fn totals_at_hand(&self, children: &Children, index: usize) -> Option<Totals> {
        let star = Totals::star(children.heap(index) != Nimber::ZERO);
        children
            .get(index)
            .1
            .iter()
            .try_fold(star, |totals, land| match self.tree_at_hand(land) {
                Some(tree) => Some(totals + Totals::of_tree(&self.forest, tree)),
                None if land.lives <= self.settings.tree_lives => None,
                None => Some(totals + Totals::of_land(land.fingerprint)),
            })
    }
}

impl Search<'_> {
    /// The children of `land`; or, with `rest`, word that one of them is lost beside that.
    pub(super) fn expand_large(
        &mut self,
        (land, component): &(Land, Component),
        rest: Option<Totals>,
    ) -> Result<Expanded, TooManyMoves> {
        let (shared, scratch) = (self.shared, &mut self.local.misere);
        if let Some(expansion) = shared.misere_expansions.get(component.fingerprint) {
            return Ok(Expanded::Whole(expansion));
        }
        shared.check_room(scratch.path.len(), scratch.generator.listing_bytes(land))?;
        let mut generated = std::mem::take(&mut self.local.generated);
        let (mut checked, mut lost) = (0, None);
        let listed = scratch.generator.seek(
            land,
            &mut scratch.history,
            &mut generated,
            &mut |children| {
                let mut new = std::mem::replace(&mut checked, children.count())..children.count();
                lost = new.find_map(|index| {
                    let child = rest? + shared.totals_at_hand(children, index)?;
                    let outcome = shared.look_up(&child)?.outcome()?;
                    (outcome == Outcome::Loss).then(|| (index, child.fingerprint()))
                });
                lost.map(|(index, _)| index)
            },
        );
        self.count(generated.count());
        let expanded = listed.map(|()| match lost {
            Some((_, child)) => Expanded::Won(child),
            None => {
                let expansion = Arc::new(self.reduce_children(land, &generated));
                let cache = &shared.misere_expansions;
                cache.insert(component.fingerprint, expansion.clone(), expansion.bytes());
                Expanded::Whole(expansion)
            }
        });
        self.local.generated = generated;
        expanded
    }

    fn reduce_children(&mut self, land: &Land, generated: &Children) -> Expansion {
        let (shared, forest) = (self.shared, &self.shared.forest);
        // The guide goes first: building a tree makes the generator forget these children.
        let guessed: Vec<Met> = (generated.lands().iter())
            .map(|land| match shared.tree_at_hand(land) {
                Some(tree) => Met::Tree(tree),
                None if land.lives <= shared.settings.tree_lives => Met::Small,
                None => Met::Large(self.local.misere.component(generated, land)),
            })
            .collect();
        let mut guessed = guessed.into_iter();
        let mut children = Vec::with_capacity(generated.count());
        let (mut components, mut trees) = (Vec::with_capacity(generated.count()), Vec::new());
        self.local.misere.seen.clear();
        for index in 0..generated.count() {
            let (id, lands) = generated.get(index);
            let (first_component, first_tree) = (components.len(), trees.len());
            let mut totals = Totals::star(generated.heap(index) != Nimber::ZERO);
            for ((place, summary), met) in (0..).zip(lands).zip(&mut guessed) {
                let made = |scratch: &mut Scratch| scratch.land_after(land, id, place);
                let (tree, component) = match met {
                    Met::Tree(tree) => (Some(tree), None),
                    Met::Small => (self.tree_if_small(summary, made), None),
                    Met::Large(component) => (None, Some(component)),
                };
                if let Some(tree) = tree {
                    totals = totals + Totals::of_tree(forest, tree);
                    let base = forest.get(tree).factored.base;
                    trees.extend((base != TreeId::EMPTY).then_some(base));
                } else {
                    let component = component
                        .unwrap_or_else(|| self.local.misere.late_component(land, id, place));
                    totals = totals + Totals::of_land(summary.fingerprint);
                    components.push(Component { place, ..component });
                }
            }
            if self.local.misere.seen.insert(totals.fingerprint()) {
                children.push(Child {
                    id,
                    totals,
                    history: generated.history(index),
                    components: first_component as u32..components.len() as u32,
                    trees: first_tree as u32..trees.len() as u32,
                });
            } else {
                components.truncate(first_component);
                trees.truncate(first_tree);
            }
        }
        children.shrink_to_fit();
        components.shrink_to_fit();
        trees.shrink_to_fit();
        Expansion {
            children,
            components,
            trees,
        }
    }
}

impl Scratch {
    /// `land` is one of `children`, which the generator has just made.
    #[inline]
    fn component(&mut self, children: &Children, land: &LandSummary) -> Component {
        Component {
            fingerprint: land.fingerprint,
            prediction: self.guesser.guess(&*self.generator, children, land),
            lives: land.lives as u16,
            place: 0,
        }
    }

    pub(super) fn component_of(&mut self, land: &Land) -> Component {
        let mut summaries = Children::default();
        self.generator
            .summarise(std::slice::from_ref(land), &mut summaries);
        self.component(&summaries, &summaries.lands()[0])
    }

    /// For a small land that stays a land, since the forest is full.
    #[cold]
    fn late_component(&mut self, parent: &Land, id: MoveId, place: u16) -> Component {
        let land = self.land_after(parent, id, place);
        self.component_of(&land)
    }

    pub(super) fn land_after(&mut self, parent: &Land, id: MoveId, place: u16) -> Land {
        self.generator.play(parent, id).swap_remove(place.into())
    }
}
