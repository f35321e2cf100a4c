//! The moves of a misère sum: listing them, judging them, and making one.

use std::sync::Arc;

use sprouts_games::{Fingerprint, Nimber, Outcome, ProofNumbers, TooManyMoves};

use super::expansion::{Child, Expanded, Expansion};
use super::sum::{Sum, Totals};
use super::{Forest, TreeId};
use crate::guide::Prediction;
use crate::proof_numbers::unvisited;
use crate::search::searcher::Search;
use crate::search::solver::Shared;

/// A part of a sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Land(u16),
    Tree(u16),
    Star,
}

/// A move: the part that it is made in, and its place in that one's expansion or options.
#[derive(Clone, Copy)]
pub(super) struct Source {
    part: Part,
    index: u32,
}

/// A child that is not known to be won.
#[derive(Clone, Copy)]
pub(super) struct OpenChild {
    pub(super) source: Source,
    pub(super) fingerprint: Fingerprint,
    pub(super) estimate: ProofNumbers,
    /// What its latest visit returned. The next goes further, even if the table has forgotten.
    pub(super) returned: ProofNumbers,
}

pub(super) struct Moves<'a> {
    shared: &'a Shared,
    pub(super) sum: &'a Sum,
    totals: Totals,
    /// One for each land; none for a land that repeats an earlier one.
    expansions: Vec<Option<Arc<Expansion>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Listing {
    /// Only a new sum counts its children, so that any budget gets further.
    pub(super) is_new: bool,
    /// Whether to stop at a lost child.
    pub(super) may_stop: bool,
}

pub(super) enum Listed<'a> {
    /// The open children are on the path.
    Open(Moves<'a>),
    /// This child is lost.
    Won(Fingerprint),
}

impl Shared {
    #[inline]
    pub(super) fn look_up(&self, totals: &Totals) -> Option<ProofNumbers> {
        match totals.outcome() {
            Some(outcome) => Some(ProofNumbers::proved(outcome)),
            None => self.filed(totals.fingerprint()),
        }
    }

    #[inline]
    pub(super) fn filed(&self, sum: Fingerprint) -> Option<ProofNumbers> {
        self.table.couple(sum, self.table.get(sum), Nimber::ZERO)
    }

    /// The children generated below a sum so far.
    pub(crate) fn cost_of(&self, sum: Fingerprint) -> u64 {
        self.table.get(sum).cost()
    }

    #[inline]
    fn beside_tree(&self, prediction: Prediction, tree: TreeId) -> Prediction {
        let factored = self.forest.get(tree).factored;
        let prediction = prediction.beside_star(factored.star);
        match factored.base {
            TreeId::EMPTY => prediction,
            base => prediction.plus(
                self.forest
                    .get(base)
                    .prediction(&self.settings.guide.misere),
            ),
        }
    }

    pub(crate) fn loss_chance(&self, sum: &Sum) -> f32 {
        let output_layer = &self.settings.guide.misere.output_layer;
        output_layer.loss_chance(&self.prediction_of(sum, None))
    }

    /// What the guide expects of `sum`, perhaps without one of its parts.
    pub(super) fn prediction_of(&self, sum: &Sum, without: Option<Part>) -> Prediction {
        let mut prediction =
            Prediction::default().beside_star(sum.star && without != Some(Part::Star));
        for (place, (_, component)) in (0..).zip(&sum.lands) {
            if without != Some(Part::Land(place)) {
                prediction = prediction.plus(&component.prediction);
            }
        }
        for (place, &tree) in (0..).zip(&sum.trees) {
            if without != Some(Part::Tree(place)) {
                prediction = self.beside_tree(prediction, tree);
            }
        }
        prediction
    }
}

impl Moves<'_> {
    fn forest(&self) -> &Forest {
        &self.shared.forest
    }

    fn option(&self, place: u16, index: u32) -> TreeId {
        let tree = self.forest().get(self.sum.trees[usize::from(place)]);
        tree.options[index as usize]
    }

    fn land_child(&self, place: u16, index: u32) -> (&Expansion, &Child) {
        let expansion = self.expansions[usize::from(place)].as_ref();
        let expansion = expansion.expect("only expanded lands have children");
        (expansion, &expansion.children[index as usize])
    }

    /// These need no generating.
    fn in_trees(&self) -> impl Iterator<Item = (Source, Totals)> + Clone {
        let (forest, trees) = (self.forest(), &self.sum.trees);
        let (part, index) = (Part::Star, 0);
        let star =
            (self.sum.star).then(|| (Source { part, index }, self.totals - Totals::star(true)));
        let distinct = (0..)
            .zip(trees)
            .filter(|&(place, tree)| !trees[..usize::from(place)].contains(tree));
        star.into_iter()
            .chain(distinct.flat_map(move |(place, &tree)| {
                let (part, rest) = (
                    Part::Tree(place),
                    self.totals - Totals::of_tree(forest, tree),
                );
                let options = (0..).zip(&forest.get(tree).options);
                options.map(move |(index, &option)| {
                    (
                        Source { part, index },
                        rest + Totals::of_tree(forest, option),
                    )
                })
            }))
    }

    fn beside_land(&self, place: u16) -> Totals {
        self.totals - Totals::of_land(self.sum.lands[usize::from(place)].1.fingerprint)
    }

    fn in_land(&self, place: u16) -> impl Iterator<Item = (Source, Totals)> + Clone {
        let (part, rest) = (Part::Land(place), self.beside_land(place));
        let expansion = self.expansions[usize::from(place)].as_ref();
        let children = (0..).zip(expansion.map_or(&[][..], |it| &it.children));
        children.map(move |(index, child)| (Source { part, index }, rest + child.totals))
    }

    pub(super) fn fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        let in_lands = (0..self.sum.lands.len() as u16).flat_map(|place| self.in_land(place));
        let all = self.in_trees().chain(in_lands);
        all.map(|(_, totals)| totals.fingerprint())
    }

    /// `rest` is the prediction for all but the part that the move is in.
    #[inline]
    fn prediction_after(&self, Source { part, index }: Source, rest: Prediction) -> Prediction {
        let beside_tree = |prediction, &tree| self.shared.beside_tree(prediction, tree);
        match part {
            Part::Star => rest,
            Part::Tree(place) => beside_tree(rest, &self.option(place, index)),
            Part::Land(place) => {
                let (expansion, child) = self.land_child(place, index);
                let rest = rest.beside_star(child.totals.has_star());
                let rest = rest.with_history(child.history);
                let components = expansion.components_of(child).iter();
                let prediction = components.fold(rest, |prediction, component| {
                    prediction.plus(&component.prediction)
                });
                expansion
                    .trees_of(child)
                    .iter()
                    .fold(prediction, beside_tree)
            }
        }
    }

    pub(super) fn loss_chance(&self, source: Source) -> f32 {
        let rest = self.shared.prediction_of(self.sum, Some(source.part));
        let output_layer = &self.shared.settings.guide.misere.output_layer;
        output_layer.loss_chance(&self.prediction_after(source, rest))
    }
}

impl<'a> Search<'a> {
    /// Adds the children of `sum` that are not known to be won to the path.
    pub(super) fn list_moves<'b>(
        &mut self,
        sum: &'b Sum,
        totals: Totals,
        listing: Listing,
    ) -> Result<Listed<'b>, TooManyMoves>
    where
        'a: 'b,
    {
        let first = self.local.misere.path.len();
        let mut moves = Moves {
            shared: self.shared,
            sum,
            totals,
            expansions: Vec::with_capacity(sum.lands.len()),
        };
        if let Some(lost) = self.list(moves.in_trees(), listing) {
            return Ok(Listed::Won(lost));
        }
        for (place, large) in (0..).zip(&sum.lands) {
            let mut earlier = sum.lands[..usize::from(place)].iter();
            if earlier.any(|(_, other)| other.fingerprint == large.1.fingerprint) {
                moves.expansions.push(None);
                continue;
            }
            let rest = listing.may_stop.then(|| moves.beside_land(place));
            let expansion = match self.expand_large(large, rest)? {
                Expanded::Whole(expansion) => expansion,
                Expanded::Won(lost) => return Ok(Listed::Won(lost)),
            };
            let held = self.local.misere.path.len() + expansion.children.len();
            if held > self.shared.settings.path_children() {
                return Err(TooManyMoves);
            }
            moves.expansions.push(Some(expansion));
            if let Some(lost) = self.list(moves.in_land(place), listing) {
                return Ok(Listed::Won(lost));
            }
        }
        self.guess_unvisited(&moves, first);
        Ok(Listed::Open(moves))
    }

    /// Returns the lost child that it stopped at.
    #[inline]
    fn list(
        &mut self,
        children: impl Iterator<Item = (Source, Totals)> + Clone,
        listing: Listing,
    ) -> Option<Fingerprint> {
        let (shared, scratch) = (self.shared, &mut self.local.misere);
        shared
            .table
            .warm(children.clone().map(|(_, it)| it.fingerprint()));
        let (mut count, mut lost) = (0, None);
        for (source, totals) in children {
            count += usize::from(listing.is_new);
            let estimate = shared.look_up(&totals).unwrap_or(unvisited());
            match estimate.outcome() {
                Some(Outcome::Win) => {}
                Some(Outcome::Loss) if listing.may_stop => {
                    lost = Some(totals.fingerprint());
                    break;
                }
                _ => scratch.path.push(OpenChild {
                    source,
                    fingerprint: totals.fingerprint(),
                    estimate,
                    returned: unvisited(),
                }),
            }
        }
        self.count(count);
        lost
    }

    fn guess_unvisited(&mut self, moves: &Moves, first: usize) {
        let output_layer = &self.shared.settings.guide.misere.output_layer;
        let open = &mut self.local.misere.path[first..];
        for peers in open.chunk_by_mut(|a, b| a.source.part == b.source.part) {
            let rest = self
                .shared
                .prediction_of(moves.sum, Some(peers[0].source.part));
            for child in peers.iter_mut().filter(|it| it.estimate == unvisited()) {
                child.estimate = output_layer.estimate(&moves.prediction_after(child.source, rest));
            }
        }
    }

    pub(super) fn sum_after(&mut self, moves: &Moves, Source { part, index }: Source) -> Sum {
        let forest = &self.shared.forest;
        let mut sum = moves.sum.clone();
        match part {
            Part::Star => sum.star = false,
            Part::Tree(place) => {
                sum.trees.swap_remove(place.into());
                sum.add_tree(forest, moves.option(place, index));
            }
            Part::Land(place) => {
                let (land, _) = sum.lands.swap_remove(place.into());
                let (expansion, child) = moves.land_child(place, index);
                let components = expansion.components_of(child);
                if !components.is_empty() {
                    let lands = (0..).zip(self.local.misere.generator.play(&land, child.id));
                    sum.lands.extend(lands.filter_map(|(place, land)| {
                        Some((
                            land,
                            *components
                                .iter()
                                .find(|component| component.place == place)?,
                        ))
                    }));
                }
                sum.trees.extend(expansion.trees_of(child));
                sum.star ^= child.totals.has_star();
            }
        }
        sum
    }
}
