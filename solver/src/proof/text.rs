//! A proof as the text that `docs/proof-format.md` describes.

use std::io::{self, Write};

use hashbrown::{HashMap, HashSet};
use sprouts_games::{Children, Land, Nimber, Outcome, Play, Position, TreeName};

use super::board::{Board, Reduced};
use super::graph::{Graph, LostId, LostSums};
use super::sum::{Key, Move, Sum};
use super::{Claim, Context, ProofError};
use crate::trees::TreeId;

pub(super) struct Writer<'a, 'b> {
    context: &'a Context<'a>,
    board: &'b mut Board<'a>,
    out: &'b mut dyn Write,
    /// `None` in a step for the log, whose trees go by their names.
    tree_numbers: Option<HashMap<TreeId, usize>>,
    /// The small lands and sums of trees that have an `equal` step.
    reduced: HashSet<Key>,
    rules: HashSet<String>,
}

impl<'a, 'b> Writer<'a, 'b> {
    pub(super) fn start(
        context: &'a Context<'a>,
        board: &'b mut Board<'a>,
        out: &'b mut dyn Write,
    ) -> io::Result<Self> {
        writeln!(out, "sprouts-proof {} {}", board.format as u8, context.play)?;
        writeln!(out, "# version: sprouts {}", env!("CARGO_PKG_VERSION"))?;
        if let Some(command) = context.backing.command() {
            writeln!(out, "# command: {}", command.replace(char::is_control, " "))?;
        }
        Ok(Self {
            context,
            board,
            out,
            tree_numbers: Some(HashMap::new()),
            reduced: HashSet::new(),
            rules: HashSet::new(),
        })
    }

    pub(super) fn graph(&mut self, graph: &Graph) -> Result<(), ProofError> {
        let mut steps = graph.steps().into_iter();
        steps.try_for_each(|(id, _)| self.context.go_on().and_then(|()| self.lost(graph, id)))
    }

    pub(super) fn finish(mut self, claims: &[Claim]) -> Result<(), ProofError> {
        claims.iter().try_for_each(|claim| self.answer(claim))?;
        Ok(writeln!(self.out, "end")?)
    }

    /// The text of a step for [`Writer::numbering_trees`]. Any thread can make it.
    pub(super) fn step_naming_trees<'c>(
        context: &'a Context<'a>,
        board: &mut Board<'a>,
        sum: &Sum,
        replies: impl Iterator<Item = (&'c Sum, Move)>,
    ) -> Result<String, ProofError> {
        let mut writer = Writer {
            context,
            board,
            out: &mut io::sink(),
            tree_numbers: None,
            reduced: HashSet::new(),
            rules: HashSet::new(),
        };
        let mut text = format!("lost {}\n", writer.sum_text(sum)?);
        for (child, reply) in replies {
            text += &writer.reply_text(child, reply)?;
        }
        Ok(text)
    }

    /// Writes such steps, once the steps of their [`Writer::small_lands`] are out.
    pub(super) fn numbering_trees(&mut self, steps: &str) -> Result<(), ProofError> {
        let mut pieces = steps.split('@');
        let mut text = String::from_iter(pieces.next());
        for piece in pieces {
            let (name, rest) = piece.split_at_checked(32).unwrap_or_default();
            let name = u128::from_str_radix(name, 16).map(|it| TreeName(it.to_be_bytes()));
            let tree = name.ok().and_then(|name| self.board.forest.find(name));
            let tree = tree.ok_or_else(|| io::Error::other("a step names an unknown tree"))?;
            text += &format!("@{}{rest}", self.tree_label(tree)?);
        }
        Ok(self.out.write_all(text.as_bytes())?)
    }

    /// Writes those that are new.
    pub(super) fn rules(&mut self, rules: impl IntoIterator<Item = String>) -> io::Result<()> {
        for rule in rules {
            if !self.rules.contains(&rule) {
                writeln!(self.out, "rule {rule}")?;
                self.rules.insert(rule);
            }
        }
        Ok(())
    }

    /// Writes a step, after the rules that the board has come to use.
    fn step(&mut self, text: &str) -> Result<(), ProofError> {
        let rules = self.board.generator.take_rules();
        self.rules(rules)?;
        Ok(writeln!(self.out, "{text}")?)
    }

    pub(super) fn small_lands(&mut self, lands: Vec<Land>) -> Result<(), ProofError> {
        let (sum, small_lands) = (Sum::default(), self.board.pieces(lands));
        self.justified(Reduced { sum, small_lands }).map(drop)
    }

    fn reply_text(&mut self, child: &Sum, reply: Move) -> Result<String, ProofError> {
        let (child, reply) = (self.sum_text(child)?, self.move_text(child, reply)?);
        Ok(format!("reply {child} {reply}\n"))
    }

    fn lost(&mut self, graph: &Graph, id: LostId) -> Result<(), ProofError> {
        let forest = self.board.forest;
        let sum = &graph.lost[id as usize].sum;
        let mut text = format!("lost {}\n", self.sum_text(sum)?);
        let mut seen = HashSet::new();
        for made in self.board.moves(sum)? {
            let mut child = self.after(sum, made)?;
            if let (Play::Normal, Move::Land(..)) = (self.board.play, made) {
                child.lands.retain(|piece| {
                    let known = graph.nimber(piece);
                    known.inspect(|&(_, it)| child.heap += it).is_none()
                });
            }
            let key = child.key(forest);
            if child.is_lost_at_sight(forest, self.board.play).is_some() || !seen.insert(key) {
                continue;
            }
            let won = graph.won_ids.get(&key).map(|&id| &graph.won[id as usize]);
            let reply = won.and_then(|won| won.reply);
            let reply = reply.ok_or_else(|| self.context.refuted(&child))?;
            self.after(&child, reply)?;
            text += &self.reply_text(&child, reply)?;
        }
        Ok(self.out.write_all(text.as_bytes())?)
    }

    fn answer(&mut self, claim: &Claim) -> Result<(), ProofError> {
        let rules = self.context.solver.0.game.rules();
        let mut text = format!("answer {} {}", rules.text(&claim.position), claim.outcome);
        if let Some(Nimber(nimber)) = claim.nimber {
            text += &format!(" nimber {nimber}");
        }
        let shown_lost = match (claim.outcome, &claim.winning_move) {
            (Outcome::Win, Some(result)) => {
                let (whole, made) = self.move_to(&claim.position, result)?;
                let made = self.move_text(&whole, made)?;
                text += &format!(" move {made} to {}", rules.text(result));
                result
            }
            _ => &claim.position,
        };
        let reduced = self.board.take_in(shown_lost, Nimber::ZERO)?;
        self.justified(reduced)?;
        self.step(&text)
    }

    /// `position` with every land as it is, and the move in it that leads to `result`.
    fn move_to(
        &mut self,
        position: &Position,
        result: &Position,
    ) -> Result<(Sum, Move), ProofError> {
        let whole = Sum {
            lands: self.board.pieces(position.lands().into()),
            ..Sum::default()
        };
        let rules = self.context.solver.0.game.rules();
        let mut plain = rules.move_generator(self.context.settings.generator_memory());
        let mut children = Children::default();
        for (place, land) in (0..).zip(position.lands()) {
            let rest = whole.without_land(place).plain_lands();
            plain.expand(land, &mut children, &mut |_| false)?;
            for id in (0..children.count()).map(|index| children.get(index).0) {
                let lands = rest.iter().cloned().chain(plain.play(land, id));
                if Position::from_iter(lands) == *result {
                    return Ok((whole, Move::Land(place, id)));
                }
            }
        }
        Err(self.context.refuted(&whole))
    }

    fn after(&mut self, sum: &Sum, made: Move) -> Result<Sum, ProofError> {
        let reduced = self.board.after(sum, made)?;
        self.justified(reduced)
    }

    /// Writes the steps that replace its small lands by trees.
    fn justified(&mut self, reduced: Reduced) -> Result<Sum, ProofError> {
        for piece in reduced.small_lands {
            let tree = self.board.tree_of(&piece)?;
            self.equal(&Sum::couple(piece, Nimber::ZERO), tree)?;
        }
        Ok(reduced.sum)
    }

    /// Shows that a small land, or a sum of trees, acts like `tree`.
    fn equal(&mut self, sum: &Sum, tree: TreeId) -> Result<(), ProofError> {
        if !self.reduced.insert(sum.key(self.board.forest)) {
            return Ok(());
        }
        for made in self.board.moves(sum)? {
            let child = Sum {
                heap: Nimber::ZERO,
                ..self.after(sum, made)?
            };
            if child.trees.len() > 1 {
                let total = self.board.total(&child);
                self.equal(&child, total)?;
            }
        }
        let (sum, tree) = (self.sum_text(sum)?, self.tree_text(tree)?);
        self.step(&format!("equal {sum} {tree}"))
    }

    /// Defines the tree first, if it is new.
    fn tree_label(&mut self, tree: TreeId) -> Result<String, ProofError> {
        match self.tree_numbers.as_ref().map(|it| it.get(&tree)) {
            None => return Ok(self.board.forest.get(tree).name.to_string()),
            Some(Some(number)) => return Ok(number.to_string()),
            Some(None) => {}
        }
        let options = self.board.forest.get(tree).options.iter();
        let options = options.map(|&option| self.tree_text(option));
        let options = options.collect::<Result<Vec<_>, _>>()?.join(" ");
        let numbers = self.tree_numbers.get_or_insert_default();
        let number = numbers.len() + 1;
        numbers.insert(tree, number);
        writeln!(self.out, "tree @{number} {options}")?;
        Ok(number.to_string())
    }

    fn tree_text(&mut self, tree: TreeId) -> Result<String, ProofError> {
        let mut sum = Sum::default();
        sum.add_tree(self.board.forest, tree);
        self.sum_text(&sum)
    }

    fn sum_text(&mut self, sum: &Sum) -> Result<String, ProofError> {
        let mut parts: Vec<String> = sum
            .lands
            .iter()
            .map(|it| self.land_text(&it.land))
            .collect();
        for &tree in &sum.trees {
            parts.push(format!("@{}", self.tree_label(tree)?));
        }
        parts.extend((sum.heap != Nimber::ZERO).then(|| sum.heap.to_string()));
        Ok(if parts.is_empty() {
            "!".into()
        } else {
            parts.join("+")
        })
    }

    fn land_text(&self, land: &Land) -> String {
        let mut text = self
            .context
            .solver
            .0
            .game
            .rules()
            .text(&land.clone().into());
        text.truncate(text.trim_end_matches('!').len());
        text
    }

    /// The number of the part, and the move in it.
    fn move_text(&mut self, sum: &Sum, made: Move) -> Result<String, ProofError> {
        let (place, text) = match made {
            Move::Land(place, id) => {
                let land = &sum.lands[usize::from(place)].land;
                (place.into(), self.board.generator.move_text(land, id))
            }
            Move::Tree(place, option) => (
                sum.lands.len() + usize::from(place),
                self.tree_text(option)?,
            ),
            Move::Heap(heap) => {
                let smaller = Sum {
                    heap,
                    ..Sum::default()
                };
                (sum.lands.len() + sum.trees.len(), self.sum_text(&smaller)?)
            }
        };
        Ok(format!("{} {text}", place + 1))
    }
}
