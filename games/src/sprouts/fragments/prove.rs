//! Works out a fragment's value from all its moves, and finds its simplest equal.

use super::super::generator::Generator;
use super::super::shapes::Fate;
use super::FIRST_MARKER;
use super::kind::{Behaviour, DETACHED, Value};
use crate::{Land, Nimber, Position};

/// A fragment with its markers, or a land that has come loose from one.
pub(super) struct Studied {
    pub(super) position: Position,
    pub(super) value: Value,
    lives: u16,
    /// The fragments one move away, by their place among those studied.
    options: Box<[u32]>,
}

impl Generator {
    /// The smallest fragment within two moves of `fragment` that acts like it, and the heap to put
    /// beside that. Uses the generator's boards.
    pub(super) fn simpler_than(&mut self, fragment: Position) -> Option<(Position, Nimber)> {
        let place = self.study(fragment);
        let at = |&place: &u32| &self.fragments.studied[place as usize];
        let ours = at(&place);
        let options = ours.options.iter().map(at);
        let below = options
            .clone()
            .flat_map(|option| option.options.iter().map(at));
        let equals = options
            .chain(below)
            .filter(|other| other.value.kind == ours.value.kind);
        let simplest = equals.min_by_key(|other| (other.lives, &other.position))?;
        Some((
            simplest.position.clone(),
            ours.value.heap + simplest.value.heap,
        ))
    }

    fn study(&mut self, position: Position) -> u32 {
        if let Some(&place) = self.fragments.places.get(&position) {
            return place;
        }
        let lands = position.lands();
        let mut behaviour = Behaviour::default();
        let mut options = Vec::new();
        let mut lives = 0;
        for (index, land) in lands.iter().enumerate() {
            let others = || lands[..index].iter().chain(&lands[index + 1..]).cloned();
            self.load(land);
            for (index, region) in (0..).zip(self.parent.regions.clone()) {
                self.load(land);
                if let Some(marker) = region.zeros.checked_sub(FIRST_MARKER) {
                    self.child.copy_from(&self.parent);
                    if region.ports == 1 {
                        let far_side = self.child.partner[region.first_port];
                        let touched = self.child.change(&mut self.shapes, far_side, Fate::Killed);
                        self.child.reduce(&mut self.shapes, touched);
                    }
                    self.child.drop_region(index);
                    behaviour.losses[usize::from(marker)] = Some(self.study_child(others()).1);
                    continue;
                }
                lives += self.shapes.get(region.shape).lives + 3 * region.zeros;
                let stages = self.shapes.moves_of(region.shape);
                let [first, .., end] = stages.expect("a fragment has few moves");
                for place in first..end {
                    let shape_move = self.shapes.moves[place as usize];
                    for deal in shape_move.deals(region.zeros) {
                        self.load(land);
                        self.child
                            .play(&mut self.shapes, &self.parent, index, &shape_move, deal);
                        let (option, value) = self.study_child(others());
                        options.extend(option);
                        behaviour.options.push(value);
                    }
                }
            }
        }
        options.sort_unstable();
        options.dedup();
        let fragments = &mut self.fragments;
        let place = fragments.studied.len() as u32;
        fragments.studied.push(Studied {
            position: position.clone(),
            value: fragments.kinds.value_of(behaviour),
            lives,
            options: options.into(),
        });
        fragments.places.insert(position, place);
        place
    }

    /// Studies the child board beside `others`. Returns the part that still has markers, if any,
    /// and the value of the whole.
    fn study_child(&mut self, others: impl Iterator<Item = Land>) -> (Option<u32>, Value) {
        for index in 0..self.child.regions.len() as u16 {
            let region = self.child.regions[usize::from(index)];
            if region.zeros >= FIRST_MARKER && self.shapes.get(region.shape).lives == 0 {
                self.child.drop_region(index);
            }
        }
        let mut heap = self.simplify_child();
        let mut attached = Vec::new();
        for land in self.child_lands().into_iter().chain(others) {
            let place = self.study(land.clone().into());
            match self.fragments.studied[place as usize].value {
                Value {
                    kind: DETACHED,
                    heap: nimber,
                } => heap += nimber,
                _ => attached.push(land),
            }
        }
        if attached.is_empty() {
            return (
                None,
                Value {
                    kind: DETACHED,
                    heap,
                },
            );
        }
        let place = self.study(attached.into_iter().collect());
        (
            Some(place),
            self.fragments.studied[place as usize].value.plus(heap),
        )
    }
}
