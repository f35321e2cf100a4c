//! The children of a land, with known nimbers folded in and repeats dropped.

use std::ops::Range;
use std::sync::Arc;

use sprouts_games::{Children, Fingerprint, Land, MoveId, Nimber, TooManyMoves};

use super::{Component, Precedent};
use crate::search::searcher::{Local, Search};
use crate::transposition_table::mask_of;

/// The lost child is most often among this many, so waiting for the table beats making one more.
const CHECKED_AT_ONCE: usize = 6;

pub(super) struct Child {
    pub(super) id: MoveId,
    /// The sum of the nimbers of the lands that are not among `components`.
    pub(super) known: Nimber,
    components: Range<u32>,
}

/// It holds for every heap.
#[derive(Default)]
pub(crate) struct Expansion {
    pub(super) children: Vec<Child>,
    components: Vec<Component>,
}

impl Expansion {
    #[inline]
    pub(super) fn components_of(&self, child: &Child) -> &[Component] {
        &self.components[child.components.start as usize..child.components.end as usize]
    }
}

pub(super) enum Expanded {
    Whole(Arc<Expansion>),
    /// A child has the wanted nimber, so the rest were not made. The mask holds the nimbers seen.
    Won(u32),
}

impl Search<'_> {
    /// The children of `land`; or, with `wanted`, word that one of them has that nimber.
    pub(super) fn expand(
        &mut self,
        land: &Land,
        fingerprint: Fingerprint,
        wanted: Option<Nimber>,
    ) -> Result<Expanded, TooManyMoves> {
        if let Some(expansion) = self.shared.normal_expansions.get(fingerprint) {
            (self.shared.table).warm(expansion.components.iter().map(|it| it.fingerprint));
            return Ok(Expanded::Whole(expansion));
        }
        let bytes = self.local.nimber_generator.listing_bytes(land);
        self.shared
            .check_room(self.local.normal.path.len(), bytes)?;
        let table = &self.shared.table;
        let Local {
            nimber_generator,
            generated,
            normal,
            ..
        } = &mut *self.local;
        let (mut checked, mut seen, mut lost) = (0, 0, None);
        let mut check = |children: &Children, end: usize| {
            for index in std::mem::replace(&mut checked, end)..end {
                let mut lands = children.get(index).1.iter();
                let nimber = lands.try_fold(children.heap(index), |sum, land| {
                    Some(sum + table.get(land.fingerprint).nimber()?)
                });
                if let Some(nimber) = nimber {
                    seen |= mask_of(nimber);
                    lost = lost.or((Some(nimber) == wanted).then_some(index));
                }
            }
            lost
        };
        // Later children are looked up one step behind, while their buckets arrive.
        let (mut warm_children, mut warm_lands) = (0, 0);
        let listed = nimber_generator.seek(land, &mut normal.history, generated, &mut |children| {
            let lands =
                &children.lands()[std::mem::replace(&mut warm_lands, children.lands().len())..];
            table.warm(lands.iter().map(|land| land.fingerprint));
            let count = children.count();
            let warm = std::mem::replace(&mut warm_children, count);
            check(
                children,
                if count <= CHECKED_AT_ONCE {
                    count
                } else {
                    warm
                },
            )
        });
        let is_won = check(generated, generated.count()).is_some();
        self.count(self.local.generated.count());
        if is_won {
            return Ok(Expanded::Won(seen));
        }
        listed?;

        let expansion = Arc::new(self.fold_children(Some(land)));
        let bytes = size_of_val(&expansion.children[..]) + size_of_val(&expansion.components[..]);
        let cache = &self.shared.normal_expansions;
        cache.insert(fingerprint, expansion.clone(), bytes);
        Ok(Expanded::Whole(expansion))
    }

    /// Puts `lands` in `local.generated`.
    pub(super) fn summarise_normal(&mut self, lands: &[Land]) {
        self.local
            .nimber_generator
            .summarise(lands, &mut self.local.generated);
    }

    /// Turns `local.generated` into an expansion. Only a `parent`'s children get precedents.
    pub(super) fn fold_children(&mut self, parent: Option<&Land>) -> Expansion {
        let parent = parent.filter(|_| self.shared.has_precedents());
        let Local {
            nimber_generator,
            generated,
            guesser,
            normal,
            ..
        } = &mut *self.local;
        let mut children = Vec::with_capacity(generated.count());
        let mut components = Vec::with_capacity(generated.count() + 8);
        let (mut unknown, mut analogues) = (Vec::new(), Vec::new());
        normal.seen.clear();
        (generated.lands().iter()).for_each(|land| guesser.warm(land.fingerprint));
        for index in 0..generated.count() {
            let (id, lands) = generated.get(index);
            let mut known = generated.heap(index);
            unknown.clear();
            for (place, land) in (0..).zip(lands) {
                if let Some(nimber) = self.shared.table.get(land.fingerprint).nimber() {
                    known += nimber;
                } else if let Some(twin) = unknown.iter().position(|&other: &u16| {
                    lands[usize::from(other)].fingerprint == land.fingerprint
                }) {
                    // Equal lands cancel, whatever their nimber.
                    unknown.swap_remove(twin);
                } else {
                    unknown.push(place);
                }
            }
            let prints = unknown
                .iter()
                .map(|&place| lands[usize::from(place)].fingerprint.0);
            let name = prints.fold([known.0.into(); 2], |[a, b], [x, y]| [a ^ x, b ^ y]);
            if !normal.seen.insert(Fingerprint(name)) {
                continue;
            }
            analogues.clear();
            if let Some(parent) = parent.filter(|_| !unknown.is_empty()) {
                nimber_generator.analogues(parent, generated, index, &mut analogues);
                (self.shared.table).warm(analogues.iter().map(|it| it.fingerprint));
            }
            let first = components.len();
            components.extend(unknown.iter().map(|&place| {
                let land = &lands[usize::from(place)];
                let mut guess = guesser.guess(&**nimber_generator, generated, land);
                let own = analogues.iter().filter(|it| it.place == place);
                let precedent = Precedent::of(&self.shared.table, own, &mut guess);
                Component {
                    fingerprint: land.fingerprint,
                    guess: guess.with_history(generated.history(index)),
                    precedent,
                    place,
                    least: Nimber::ZERO,
                }
            }));
            let components = first as u32..components.len() as u32;
            children.push(Child {
                id,
                known,
                components,
            });
        }
        children.shrink_to_fit();
        components.shrink_to_fit();
        Expansion {
            children,
            components,
        }
    }
}
