//! A couple's children as nodes, for a proof graph.

use sprouts_games::{
    Branch, Land, Nimber, Node, Outcome, Position, ProofNumbers, Split, TooManyMoves,
};

use super::expansion::Expanded;
use super::{Component, Precedent, sum};
use crate::search::searcher::Search;

impl Search<'_> {
    pub(crate) fn split_couple(
        &mut self,
        position: &Position,
        heap: Nimber,
    ) -> Result<Split, TooManyMoves> {
        let (simpler, spare) = self.simplify(position);
        let is_simpler = simpler != *position;
        let (lands, heap) = (simpler.lands(), heap + spare);
        if let ([land], false) = (lands, is_simpler) {
            return self.split_land(land, heap);
        }
        self.summarise_normal(lands);
        let folded = self.fold_children(None);
        let whole = &folded.children[0];
        let (components, heap) = (folded.components_of(whole), heap + whole.known);
        let table = &self.shared.table;
        Ok(match sum::plan(table, components, heap).0 {
            sum::Step::Side { test, .. } if !is_simpler && components.len() == lands.len() => {
                let mut rest = components.to_vec();
                let side = rest.remove(test.component);
                Split::Fork {
                    test: self.branch(lands, &[side], test.heap).into(),
                    if_lost: self.branch(lands, &rest, heap + test.heap).into(),
                }
            }
            _ if position.lands().is_empty() => Split::Moves(
                heap.below()
                    .map(|smaller| self.branch(&[], &[], smaller))
                    .collect(),
            ),
            _ => Split::Same(self.folded_branch(lands, components, heap).into()),
        })
    }

    fn split_land(&mut self, land: &Land, heap: Nimber) -> Result<Split, TooManyMoves> {
        let lands = std::slice::from_ref(land);
        self.summarise_normal(lands);
        let summary = &self.local.generated.lands()[0];
        let component = Component {
            fingerprint: summary.fingerprint,
            guess: self.local.guesser.guess(
                &*self.local.nimber_generator,
                &self.local.generated,
                summary,
            ),
            precedent: Precedent::default(),
            place: 0,
            least: Nimber::ZERO,
        };
        let Expanded::Whole(expansion) = self.expand(land, component.fingerprint, None)? else {
            unreachable!("no nimber was wanted");
        };
        let mut branches: Vec<Branch> = heap
            .below()
            .map(|smaller| self.branch(lands, &[component], smaller))
            .collect();
        for child in &expansion.children {
            let (components, heap) = (expansion.components_of(child), heap + child.known);
            if sum::estimate(&self.shared.table, components, heap).outcome() != Some(Outcome::Win) {
                let lands = self.local.nimber_generator.play(land, child.id);
                branches.push(self.folded_branch(&lands, components, heap));
            }
        }
        branches.retain(|branch| branch.estimate != ProofNumbers::proved(Outcome::Win));
        Ok(Split::Moves(branches))
    }

    fn folded_branch(&self, lands: &[Land], components: &[Component], mut heap: Nimber) -> Branch {
        let mut unknown = components.to_vec();
        unknown.retain(|component| {
            let nimber = self.shared.table.get(component.fingerprint).nimber();
            heap += nimber.unwrap_or_default();
            nimber.is_none()
        });
        self.branch(lands, &unknown, heap)
    }

    fn branch(&self, lands: &[Land], components: &[Component], heap: Nimber) -> Branch {
        let lands = components
            .iter()
            .map(|component| lands[usize::from(component.place)].clone());
        Branch {
            node: Node::Couple(lands.collect(), heap),
            estimate: sum::estimate(&self.shared.table, components, heap),
            loss_chance: Some(sum::loss_chance(&self.shared.table, components, heap)),
        }
    }

    /// The guide's chance that `position` is lost.
    pub(crate) fn loss_chance(&mut self, position: &Position) -> f32 {
        let (position, heap) = self.simplify(position);
        self.summarise_normal(position.lands());
        let folded = self.fold_children(None);
        let whole = &folded.children[0];
        sum::loss_chance(
            &self.shared.table,
            folded.components_of(whole),
            heap + whole.known,
        )
    }
}
