//! A couple's children as nodes, for a proof graph.

use sprouts_games::{Branch, Estimate, Land, Nimber, Node, Outcome, Position, Split, TooManyMoves};

use super::expansion::Expanded;
use super::{Lead, sum};
use crate::searcher::Search;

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
        self.glimpse_normal(lands);
        let folded = self.fold_children();
        let whole = &folded.children[0];
        let (leads, heap) = (folded.leads_of(whole), heap + whole.known);
        let table = &self.shared.table;
        Ok(match sum::plan(table, leads, heap).0 {
            sum::Step::Side { test, .. } if !is_simpler && leads.len() == lands.len() => {
                let mut rest = leads.to_vec();
                let side = rest.remove(test.lead);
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
            _ => Split::Same(self.folded_branch(lands, leads, heap).into()),
        })
    }

    fn split_land(&mut self, land: &Land, heap: Nimber) -> Result<Split, TooManyMoves> {
        let lands = std::slice::from_ref(land);
        self.glimpse_normal(lands);
        let glimpse = &self.local.generated.lands()[0];
        let lead = Lead {
            fingerprint: glimpse.fingerprint,
            guess: self.local.guesser.guess(
                &*self.local.nimber_mover,
                &self.local.generated,
                glimpse,
            ),
            place: 0,
            least: Nimber::ZERO,
        };
        let Expanded::Whole(expansion) = self.expand(land, lead.fingerprint, None)? else {
            unreachable!("no nimber was wanted");
        };
        let mut branches: Vec<Branch> = heap
            .below()
            .map(|smaller| self.branch(lands, &[lead], smaller))
            .collect();
        for child in &expansion.children {
            let (leads, heap) = (expansion.leads_of(child), heap + child.known);
            if sum::estimate(&self.shared.table, leads, heap).outcome() != Some(Outcome::Win) {
                let lands = self.local.nimber_mover.play(land, child.id);
                branches.push(self.folded_branch(&lands, leads, heap));
            }
        }
        branches.retain(|branch| branch.estimate != Estimate::proved(Outcome::Win));
        Ok(Split::Moves(branches))
    }

    fn folded_branch(&self, lands: &[Land], leads: &[Lead], mut heap: Nimber) -> Branch {
        let mut unknown = leads.to_vec();
        unknown.retain(|lead| {
            let nimber = self.shared.table.get(lead.fingerprint).nimber();
            heap += nimber.unwrap_or_default();
            nimber.is_none()
        });
        self.branch(lands, &unknown, heap)
    }

    fn branch(&self, lands: &[Land], leads: &[Lead], heap: Nimber) -> Branch {
        let lands = leads
            .iter()
            .map(|lead| lands[usize::from(lead.place)].clone());
        Branch {
            node: Node::Couple(lands.collect(), heap),
            estimate: sum::estimate(&self.shared.table, leads, heap),
            loss_chance: Some(sum::loss_chance(&self.shared.table, leads, heap)),
        }
    }

    /// The guide's chance that `position` is lost.
    pub(crate) fn loss_chance(&mut self, position: &Position) -> f32 {
        let (position, heap) = self.simplify(position);
        self.glimpse_normal(position.lands());
        let folded = self.fold_children();
        let whole = &folded.children[0];
        sum::loss_chance(
            &self.shared.table,
            folded.leads_of(whole),
            heap + whole.known,
        )
    }
}
