//! The search of a misère sum.

use std::sync::Arc;

use sprouts_games::{
    Branch, Estimate, Fingerprint, MisereSum, Nimber, Node, Outcome, Play, Split, Subject,
    TooManyMoves,
};

use super::TreeId;
use super::expansion::{Expansion, Piece};
use super::sum::{Sum, Totals};
use crate::SearchError;
use crate::numbers::{Limits, Survey, hopeless, unvisited};
use crate::searcher::{CHILDREN_ASKED, Search, Visit};
use crate::team;

/// A move, by the place in the sum of the part that it is made in.
#[derive(Clone, Copy)]
enum Source {
    Land { place: u16, child: u32 },
    Tree { place: u16, option: TreeId },
    Star,
}

/// A child that is not known to be won.
#[derive(Clone, Copy)]
pub(super) struct OpenChild {
    source: Source,
    fingerprint: Fingerprint,
    estimate: Estimate,
    /// What its latest visit returned. The next goes further, even if the table has forgotten.
    returned: Estimate,
}

/// One for each land of a sum; none for a land that repeats an earlier one.
type Expansions = Vec<Option<Arc<Expansion>>>;

impl Search<'_> {
    pub(crate) fn enter_misere(
        &mut self,
        named: &MisereSum,
        limits: Limits,
    ) -> Result<Estimate, SearchError> {
        let sum = self.take_in(named)?;
        let totals = sum.totals(&self.shared.forest);
        let known = self.look_up(&totals).unwrap_or_else(|| totals.guess());
        if limits.are_reached(known) {
            return Ok(known);
        }
        // A fact from outside may be about the sum as it was named, not as it is reduced here.
        self.glimpse(named.lands().lands());
        let lands: Vec<_> = self
            .local
            .generated
            .lands()
            .iter()
            .map(|land| land.fingerprint)
            .collect();
        let as_named = self.settled(super::fingerprint_of(named, &lands), Nimber::ZERO);
        Ok(as_named.unwrap_or_else(|| self.misere(&sum, limits)))
    }

    pub(crate) fn split_misere(&mut self, named: &MisereSum) -> Result<Split, SearchError> {
        let forest = &self.shared.forest;
        let sum = self.take_in(named)?;
        let branch = |search: &Self, sum: &Sum, estimate: Estimate| {
            let mut outbox = search.shared.outbox.lock();
            sum.trees
                .iter()
                .for_each(|&tree| outbox.publish_tree(forest, tree));
            let node = Node::Misere(sum.named(forest));
            Branch {
                node,
                estimate,
                loss_chance: None,
            }
        };
        if sum.lands.is_empty() && sum.trees.is_empty() && !sum.star {
            // No move is left, which wins: as if the one move were to `*1`, which loses.
            let star = Sum { star: true, ..sum };
            return Ok(Split::Moves(vec![branch(
                self,
                &star,
                Estimate::proved(Outcome::Loss),
            )]));
        }
        let expansions = self.list_children(&sum, &sum.totals(forest))?;
        let children = std::mem::take(&mut self.local.misere.path);
        let branches = children.iter().map(|child| {
            let sum = self.child_sum(&sum, &expansions, child.source);
            branch(self, &sum, child.estimate)
        });
        Ok(Split::Moves(branches.collect()))
    }

    /// Replaces small lands by trees, and factors the trees.
    fn take_in(&mut self, named: &MisereSum) -> Result<Sum, SearchError> {
        let forest = &self.shared.forest;
        let mut sum = Sum {
            star: named.star(),
            ..Sum::default()
        };
        for &name in named.trees() {
            sum.add_tree(
                forest,
                forest.find(name).ok_or(SearchError::UnknownTree(name))?,
            );
        }
        let lands = named.lands().lands();
        self.glimpse(lands);
        for (land, glimpse) in lands.iter().zip(self.local.generated.lands().to_vec()) {
            match self.tree_if_small(&glimpse, |_| land.clone()) {
                Some(tree) => sum.add_tree(forest, tree),
                None => sum.add_land(land.clone(), &glimpse),
            }
        }
        Ok(sum)
    }

    #[inline]
    fn look_up(&self, totals: &Totals) -> Option<Estimate> {
        match totals.outcome(&self.shared.forest) {
            Some(outcome) => Some(Estimate::proved(outcome)),
            None => self.filed(totals.fingerprint()),
        }
    }

    #[inline]
    fn filed(&self, sum: Fingerprint) -> Option<Estimate> {
        let table = &self.shared.table;
        table.couple(sum, table.get(sum), Nimber::ZERO)
    }

    /// Searches a sum that is more than one tree.
    fn misere(&mut self, sum: &Sum, limits: Limits) -> Estimate {
        let forest = &self.shared.forest;
        let totals = sum.totals(forest);
        let mut visit = Visit {
            play: Play::Misere,
            fingerprint: totals.fingerprint(),
            heap: Nimber::ZERO,
            estimate: hopeless(),
            lacks: 0,
            began: self.children,
        };
        let first = self.local.misere.path.len();
        self.arrive(&visit);
        let is_news = match self.list_children(sum, &totals) {
            Ok(expansions) => self.search_moves(sum, &expansions, first, limits, &mut visit),
            Err(TooManyMoves) => true,
        };
        self.local.misere.path.truncate(first);
        if is_news {
            self.file(&visit, || Node::Misere(sum.named(forest)));
        }
        self.depart(&visit);
        visit.estimate
    }

    /// Leaves the result in `visit`. Returns false if the table had it already.
    fn search_moves(
        &mut self,
        sum: &Sum,
        expansions: &Expansions,
        first: usize,
        limits: Limits,
        visit: &mut Visit,
    ) -> bool {
        loop {
            let open = &self.local.misere.path[first..];
            let survey = Survey::of(open.iter().map(|child| child.estimate));
            visit.estimate = survey.estimate();
            if self.must_return(visit.estimate, limits) {
                return true;
            }

            let is_passed_over = |open: &OpenChild| {
                open.estimate.loss() > open.estimate.win()
                    && self.shared.team.is_taken(open.fingerprint)
            };
            let (best, child_limits) =
                team::choose(open, &survey, limits, |open| open.estimate, is_passed_over);
            let child = open[best];
            if self.is_time_to_ask(visit) {
                self.ask_about_moves(sum, expansions, first);
            }
            let child_limits = child_limits.beyond(child.estimate).beyond(child.returned);
            let child_sum = self.child_sum(sum, expansions, child.source);
            let returned = self.misere(&child_sum, child_limits);
            if let Some(settled) = self.settled(visit.fingerprint, Nimber::ZERO) {
                visit.estimate = settled;
                return false;
            }

            // Searching one child often settles its siblings.
            let mut kept = first;
            for place in first..self.local.misere.path.len() {
                let mut child = self.local.misere.path[place];
                if place == first + best {
                    (child.estimate, child.returned) = (returned, returned);
                } else if let Some(estimate) = self.filed(child.fingerprint) {
                    child.estimate = estimate;
                }
                self.local.misere.path[kept] = child;
                kept += usize::from(child.estimate.outcome() != Some(Outcome::Win));
            }
            self.local.misere.path.truncate(kept);
        }
    }

    /// Asks the store about `sum`, and its open children from `first` on.
    #[cold]
    fn ask_about_moves(&mut self, sum: &Sum, expansions: &Expansions, first: usize) {
        let forest = &self.shared.forest;
        let mut subjects = vec![Subject::Misere(sum.named(forest))];
        for place in (first..self.local.misere.path.len()).take(CHILDREN_ASKED) {
            let child = self.child_sum(sum, expansions, self.local.misere.path[place].source);
            subjects.push(Subject::Misere(child.named(forest)));
        }
        self.shared.outbox.lock().ask(subjects);
    }

    /// Adds the children of `sum` that are not known to be won to the path, up to one that is lost.
    fn list_children(&mut self, sum: &Sum, totals: &Totals) -> Result<Expansions, TooManyMoves> {
        let forest = &self.shared.forest;
        let first = self.local.misere.path.len();
        // As in normal play, coming back to a node generates nothing, so any budget gets further.
        let is_new = self.shared.table.get(totals.fingerprint()).is_empty();
        let mut expansions = Expansions::new();

        // Moves in trees come first, since they need no generating.
        let star = sum
            .star
            .then(|| (Source::Star, *totals - Totals::star(true)));
        let trees = (0..).zip(&sum.trees);
        let trees = trees.filter(|&(place, tree)| !sum.trees[..usize::from(place)].contains(tree));
        let in_trees = trees.flat_map(|(place, &tree)| {
            let rest = *totals - Totals::of_tree(forest, tree);
            forest.get(tree).options.iter().map(move |&option| {
                (
                    Source::Tree { place, option },
                    rest + Totals::of_tree(forest, option),
                )
            })
        });
        if self.add_children(first, is_new, star.into_iter().chain(in_trees)) {
            return Ok(expansions);
        }

        for (place, large) in (0..).zip(&sum.lands) {
            let earlier = &sum.lands[..usize::from(place)];
            if earlier
                .iter()
                .any(|other| other.fingerprint == large.fingerprint)
            {
                expansions.push(None);
                continue;
            }
            let room = self
                .shared
                .settings
                .path_children()
                .saturating_sub(self.local.misere.path.len());
            let expansion = self
                .expand_large(large)
                .ok()
                .filter(|made| made.children.len() <= room);
            let Some(expansion) = expansion else {
                self.local.misere.path.truncate(first);
                return Err(TooManyMoves);
            };
            let rest = *totals - large.totals;
            let in_land = (0..).zip(&expansion.children);
            let in_land =
                in_land.map(|(child, made)| (Source::Land { place, child }, rest + made.totals));
            let is_won = self.add_children(first, is_new, in_land);
            expansions.push(Some(expansion));
            if is_won {
                break;
            }
        }
        Ok(expansions)
    }

    /// Returns true at a lost child, which is then the only one from `first` on.
    #[inline]
    fn add_children(
        &mut self,
        first: usize,
        is_new: bool,
        children: impl Iterator<Item = (Source, Totals)> + Clone,
    ) -> bool {
        self.shared
            .table
            .warm(children.clone().map(|(_, totals)| totals.fingerprint()));
        let mut count = 0;
        let mut is_won = false;
        for (source, totals) in children {
            count += usize::from(is_new);
            let estimate = self.look_up(&totals).unwrap_or_else(|| totals.guess());
            let path = &mut self.local.misere.path;
            match estimate.outcome() {
                Some(Outcome::Win) => continue,
                Some(Outcome::Loss) => {
                    path.truncate(first);
                    is_won = true;
                }
                None => {}
            }
            path.push(OpenChild {
                source,
                fingerprint: totals.fingerprint(),
                estimate,
                returned: unvisited(),
            });
            if is_won {
                break;
            }
        }
        self.count(count);
        is_won
    }

    fn child_sum(&mut self, sum: &Sum, expansions: &Expansions, source: Source) -> Sum {
        let forest = &self.shared.forest;
        let mut child_sum = sum.clone();
        match source {
            Source::Star => child_sum.star = false,
            Source::Tree { place, option } => {
                child_sum.trees.swap_remove(place.into());
                child_sum.add_tree(forest, option);
            }
            Source::Land { place, child } => {
                let large = child_sum.lands.swap_remove(place.into());
                let expansion = expansions[usize::from(place)].as_ref();
                let expansion = expansion.expect("only expanded lands have children");
                let child = &expansion.children[child as usize];
                let lands = self.local.mover.play(&large.land, child.id);
                for (land, piece) in lands.into_iter().zip(expansion.pieces_of(child)) {
                    match piece {
                        Piece::Tree(tree) => child_sum.add_tree(forest, *tree),
                        Piece::Land(glimpse) => child_sum.add_land(land, glimpse),
                    }
                }
            }
        }
        child_sum
    }
}
