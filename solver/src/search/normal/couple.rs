//! The search of one land beside a heap.

use hashbrown::HashSet;
use sprouts_games::{Land, MoveGenerator, Nimber, Node, Outcome, ProofNumbers, Subject};

use super::expansion::{Expanded, Expansion};
use super::{Component, probes};
use crate::Level;
use crate::proof_numbers::{Selection, Thresholds, after_spending, hopeless, sunk, unvisited};
use crate::search::handover::Scope;
use crate::search::searcher::{CHILDREN_ASKED, Search, Visit};
use crate::search::team::{self, Team};
use crate::transposition_table::{HEAPS, mask_of};

#[derive(Clone, Copy)]
pub(super) enum Source {
    /// A move in the land: a place in its expansion.
    Move(u32),
    /// A move in the heap.
    Heap(Nimber),
}

/// A child that is not known to be won.
pub(super) struct OpenChild {
    pub(super) source: Source,
    pub(super) estimate: ProofNumbers,
    /// What its latest visit returned. The next goes further, even if the table has forgotten.
    returned: ProofNumbers,
    /// Of the records that `estimate` comes from.
    stamp: u64,
    /// The work reserved for it so far as a favourite, which the table may forget too.
    pub(super) granted: u64,
}

/// A couple whose children are being searched.
pub(super) struct Parent<'a> {
    land: &'a Land,
    component: &'a Component,
    expansion: &'a Expansion,
    heap: Nimber,
}

impl Parent<'_> {
    /// The unknown lands of a child, and the heap beside them.
    #[inline]
    pub(super) fn child(&self, source: Source) -> (&[Component], Nimber) {
        match source {
            Source::Heap(smaller) => (std::slice::from_ref(self.component), smaller),
            Source::Move(index) => {
                let child = &self.expansion.children[index as usize];
                (self.expansion.components_of(child), self.heap + child.known)
            }
        }
    }

    /// A move in the heap keeps the land, so this thread's own mark would count.
    #[inline]
    fn threads_in(&self, source: Source, team: &Team) -> u16 {
        let components = match source {
            Source::Heap(_) => &[],
            Source::Move(_) => self.child(source).0,
        };
        let threads = components.iter().map(|it| team.threads_in(it.fingerprint));
        threads.max().unwrap_or(0)
    }

    /// The land at `place` in a child.
    #[cfg(feature = "train")]
    pub(super) fn land_of(
        &self,
        source: Source,
        place: u16,
        generator: &mut dyn MoveGenerator,
    ) -> Land {
        match source {
            Source::Heap(_) => self.land.clone(),
            Source::Move(index) => {
                let id = self.expansion.children[index as usize].id;
                generator.play(self.land, id)[usize::from(place)].clone()
            }
        }
    }
}

const STALE: u64 = u64::MAX;
/// From this cost in children on, a couple has probes and favourites.
pub(super) const LONG_SEARCH: u64 = 1 << 17;

impl Search<'_> {
    pub(super) fn couple(
        &mut self,
        land: &Land,
        component: &Component,
        heap: Nimber,
        thresholds: Thresholds,
    ) -> ProofNumbers {
        let mut visit = Visit {
            fingerprint: component.fingerprint,
            heap,
            estimate: hopeless(),
            lacks: 0,
            began: self.children,
        };
        let first = self.local.normal.path.len();
        let mut is_news = true;
        self.arrive(&visit);
        match self.expand(land, component.fingerprint, Some(heap)) {
            Ok(Expanded::Won(nimbers)) => {
                visit.estimate = ProofNumbers::proved(Outcome::Win);
                visit.lacks = nimbers;
            }
            Ok(Expanded::Whole(expansion))
                if first + expansion.children.len() <= self.shared.settings.path_children() =>
            {
                is_news = self.search_children(land, component, &expansion, thresholds, &mut visit);
                self.local.normal.path.truncate(first);
            }
            _ => {}
        }
        if is_news {
            let record = self.file(&visit, Scope::Land, || {
                Node::Couple(land.clone().into(), heap)
            });
            #[cfg(feature = "train")]
            self.note_try(land, &visit, record.cost());
            // The children's precedents are read anew each time that the cost doubles.
            let earlier_cost = record.cost().saturating_sub(self.children - visit.began);
            let has_doubled = record.cost() >= probes::due_after(earlier_cost);
            if record.nimber().is_some() || (has_doubled && self.shared.has_precedents()) {
                self.shared.normal_expansions.remove(component.fingerprint);
            }
        }
        self.depart(&visit);
        visit.estimate
    }

    /// Leaves the result in `visit`. Returns false if the table had it already.
    fn search_children(
        &mut self,
        land: &Land,
        component: &Component,
        expansion: &Expansion,
        thresholds: Thresholds,
        visit: &mut Visit,
    ) -> bool {
        let first = self.local.normal.path.len();
        let moves = (0..expansion.children.len() as u32).map(Source::Move);
        let sources = moves.chain(visit.heap.below().map(Source::Heap));
        self.local
            .normal
            .path
            .extend(sources.map(|source| OpenChild {
                source,
                estimate: unvisited(),
                returned: unvisited(),
                stamp: STALE,
                granted: 0,
            }));
        if visit.heap.0 > HEAPS {
            self.drop_lacked_heaps(first, expansion);
        }
        let mut latest = usize::MAX;
        let earlier_cost = self.shared.table.get(component.fingerprint).cost();
        let mut next_probes = probes::due_after(earlier_cost);
        let parent = Parent {
            land,
            component,
            expansion,
            heap: visit.heap,
        };
        loop {
            self.refresh(first, latest, component, expansion, visit);
            let open = &self.local.normal.path[first..];
            let selection = Selection::of(open.iter().map(|child| child.estimate));
            let spent = earlier_cost + self.children - visit.began;
            let charged = spent.saturating_sub(component.precedent.allowance(visit.heap));
            visit.estimate = after_spending(selection.estimate(), charged);
            if self.must_return(visit.estimate, thresholds) {
                #[cfg(feature = "train")]
                if self.local.tries.is_some() && visit.estimate.outcome() == Some(Outcome::Win) {
                    self.note_rivals(&parent, first, selection.best, spent);
                }
                let open = self.local.normal.path.len() - first;
                self.note_level(visit.estimate, |_| Level {
                    node: Node::Couple(land.clone().into(), parent.heap),
                    open,
                    refuted: expansion.children.len() + usize::from(parent.heap.0) - open,
                    cost: spent,
                });
                return true;
            }
            if spent >= next_probes {
                self.probe_rivals(&parent, first, spent);
                next_probes = probes::due_after(earlier_cost + self.children - visit.began);
                latest = usize::MAX;
                continue;
            }
            if spent >= LONG_SEARCH
                && self.shared.has_precedents()
                && self.serve_favourite(&parent, first, spent)
            {
                latest = usize::MAX;
                continue;
            }
            let thresholds = Thresholds {
                loss: thresholds.loss - sunk(charged),
                ..thresholds
            };

            if self.is_time_to_ask(visit) {
                self.ask_about_children(land, expansion, first);
            }

            let open = &self.local.normal.path[first..];
            let (best, child_thresholds) = team::choose(
                open,
                &selection,
                thresholds,
                |open| open.estimate,
                |open| parent.threads_in(open.source, &self.shared.team),
                |open| {
                    let (components, heap) = parent.child(open.source);
                    super::sum::loss_chance(&self.shared.table, components, heap)
                },
            );
            let child = &open[best];
            let child_thresholds = child_thresholds
                .beyond(child.estimate)
                .beyond(child.returned);
            let source = child.source;
            let returned = self.within(next_probes - spent, |search| {
                search.enter_child(&parent, source, child_thresholds)
            });
            latest = first + best;
            let child = &mut self.local.normal.path[latest];
            (child.estimate, child.returned) = (returned, returned);
            if let Some(settled) = self.settled(component.fingerprint, visit.heap) {
                visit.estimate = settled;
                return false;
            }
        }
    }

    #[inline]
    pub(super) fn enter_child(
        &mut self,
        parent: &Parent,
        source: Source,
        thresholds: Thresholds,
    ) -> ProofNumbers {
        match source {
            Source::Heap(smaller) => self.profiled(
                true,
                || Node::Couple(parent.land.clone().into(), smaller),
                |search| search.couple(parent.land, parent.component, smaller, thresholds),
            ),
            Source::Move(index) => {
                let lands = self
                    .local
                    .nimber_generator
                    .play(parent.land, parent.expansion.children[index as usize].id);
                let (components, heap) = parent.child(source);
                let unknown = components
                    .iter()
                    .map(|it| lands[usize::from(it.place)].clone());
                self.profiled(
                    true,
                    || Node::Couple(unknown.collect(), heap),
                    |search| search.sum(&lands, components, heap, thresholds),
                )
            }
        }
    }

    /// A land lacks the nimbers of its children, so it is won beside those heaps. Its record can
    /// say so only of small ones, and each of the others would cost a visit.
    #[cold]
    fn drop_lacked_heaps(&mut self, first: usize, expansion: &Expansion) {
        let known = expansion.children.iter().filter_map(|child| {
            let mut components = expansion.components_of(child).iter();
            components.try_fold(child.known, |sum, component| {
                Some(sum + self.shared.table.get(component.fingerprint).nimber()?)
            })
        });
        let lacked: HashSet<Nimber> = known.collect();
        let path = &mut self.local.normal.path;
        let is_lacked =
            |open: &mut OpenChild| matches!(open.source, Source::Heap(it) if lacked.contains(&it));
        path.extract_if(first.., is_lacked).for_each(drop);
    }

    /// Asks the store about `land`, and the lands of its open children from `first` on.
    #[cold]
    fn ask_about_children(&mut self, land: &Land, expansion: &Expansion, first: usize) {
        let mut subjects = vec![Subject::Nimber(land.clone())];
        for open in self.local.normal.path[first..].iter().take(CHILDREN_ASKED) {
            if let Source::Move(index) = open.source {
                let child = &expansion.children[index as usize];
                let lands = self.local.nimber_generator.play(land, child.id);
                let unknown = expansion.components_of(child).iter();
                subjects.extend(
                    unknown.map(|component| {
                        Subject::Nimber(lands[usize::from(component.place)].clone())
                    }),
                );
            }
        }
        self.shared.outbox.lock().ask(subjects);
    }

    /// Brings the children from `first` on up to date, since searching one often settles its
    /// siblings, and drops those that are won. The child at `latest` has just been searched.
    fn refresh(
        &mut self,
        first: usize,
        latest: usize,
        component: &Component,
        expansion: &Expansion,
        visit: &mut Visit,
    ) {
        let table = &self.shared.table;
        let path = &mut self.local.normal.path;
        let mut kept = first;
        for place in first..path.len() {
            let open = &mut path[place];
            let (components, known, heap) = match open.source {
                Source::Heap(smaller) => (std::slice::from_ref(component), None, smaller),
                Source::Move(index) => {
                    let child = &expansion.children[index as usize];
                    (
                        expansion.components_of(child),
                        Some(child.known),
                        visit.heap + child.known,
                    )
                }
            };
            let records = components
                .iter()
                .map(|component| table.get(component.fingerprint));
            let (stamp, nimber) = records.fold((0_u64, known), |(stamp, sum), record| {
                let sum = sum.zip(record.nimber()).map(|(sum, nimber)| sum + nimber);
                (stamp.wrapping_add(record.stamp()), sum)
            });
            if let Some(nimber) = nimber {
                visit.lacks |= mask_of(nimber);
                open.estimate = ProofNumbers::proved((nimber + visit.heap).outcome());
            } else if std::mem::replace(&mut open.stamp, stamp) != stamp && place != latest {
                open.estimate = super::sum::estimate(table, components, heap);
            }
            if open.estimate.outcome() != Some(Outcome::Win) {
                path.swap(kept, place);
                kept += 1;
            }
        }
        path.truncate(kept);
    }
}
