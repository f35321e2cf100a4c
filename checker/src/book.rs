//! What the steps so far claim, and how a later step may use it.

use std::collections::{HashMap, HashSet};

use crate::catalogue::{Catalogue, LandId};
use crate::isomorphism::Graph;
use crate::land::Land;
use crate::rules::{Rule, Rules};
use crate::sum::{Moved, Part, Value};
use crate::{Checked, Play};

/// Roughly what an entry takes beyond its lists, with its map half empty and about to double.
const ENTRY_BYTES: usize = 300;
const RULE_BYTES: usize = 2_000;

/// No more replacements than this are tried in one sum.
const MOST_REPLACEMENTS: usize = 10_000;

/// A sum after every land that has a value is replaced by it. Sums with one form have one outcome.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    /// Sorted.
    pub(crate) lands: Vec<LandId>,
    /// Sorted, and without tree 0.
    pub(crate) trees: Vec<usize>,
    pub(crate) heap: usize,
}

/// A claim, with the number of the first step that makes it.
struct Claim<T> {
    step: u64,
    content: T,
}

struct Tree {
    options: Vec<Value>,
    /// Whether it is a misère loss alone, and beside `*1`.
    is_lost: [bool; 2],
}

/// What a step adds to the book.
pub(crate) enum Entry {
    Nothing,
    Tree(Vec<Value>),
    Land(LandId, Value),
    TreeSum(Vec<usize>, Value),
    Lost(Form),
    Rule(Rule),
}

pub(crate) struct Book {
    pub(crate) play: Play,
    catalogue: Catalogue,
    trees: Vec<Claim<Tree>>,
    lands: HashMap<LandId, Claim<Value>>,
    tree_sums: HashMap<Vec<usize>, Claim<Value>>,
    lost: HashMap<Form, Claim<()>>,
    rules: Rules,
    pub(crate) bytes: usize,
}

impl Book {
    pub(crate) fn new(play: Play) -> Self {
        let content = Tree {
            options: Vec::new(),
            is_lost: [false, true],
        };
        Self {
            play,
            catalogue: Catalogue::default(),
            trees: vec![Claim { step: 0, content }],
            lands: HashMap::new(),
            tree_sums: HashMap::new(),
            lost: HashMap::new(),
            rules: Rules::new(play),
            bytes: 0,
        }
    }

    /// What step number `step` may use: the claims before it, so that no argument is circular.
    pub(crate) fn before(&self, step: u64) -> View<'_> {
        View {
            book: self,
            step,
            new_lands: self.catalogue.supplement(),
        }
    }

    /// Takes the claim of a step on trust. The step itself is checked apart from this.
    pub(crate) fn enter(&mut self, step: u64, entry: Entry, new_lands: Catalogue) -> Checked<()> {
        let first_new = self.catalogue.next_id;
        self.bytes += self.catalogue.absorb(new_lands);
        self.bytes += ENTRY_BYTES * (1 + self.catalogue.next_id - first_new);
        let claim = |content| Claim { step, content };
        match entry {
            Entry::Nothing => {}
            Entry::Tree(options) => {
                self.bytes += size_of_val(&options[..]);
                let is_lost =
                    |it: &Value, heap| self.trees[it.tree].content.is_lost[it.heap ^ heap];
                let all_won = |heap| !options.iter().any(|option| is_lost(option, heap));
                let alone = !options.is_empty() && all_won(0);
                let is_lost = [alone, !alone && all_won(1)];
                let content = Tree { options, is_lost };
                self.trees.push(Claim { step, content });
            }
            Entry::Land(land, value) => drop(self.lands.entry(land).or_insert(claim(value))),
            Entry::TreeSum(trees, value) => {
                self.bytes += size_of_val(&trees[..]);
                self.tree_sums.entry(trees).or_insert(claim(value));
            }
            Entry::Lost(form) => {
                self.bytes += size_of_val(&form.lands[..]) + size_of_val(&form.trees[..]);
                self.lost.entry(form).or_insert(Claim { step, content: () });
            }
            Entry::Rule(rule) => {
                self.bytes += RULE_BYTES;
                self.rules.enter(step, rule)?;
            }
        }
        Ok(())
    }
}

pub(crate) struct View<'a> {
    book: &'a Book,
    step: u64,
    /// The lands that this step meets and the book lacks.
    pub(crate) new_lands: Catalogue,
}

impl<'a> View<'a> {
    pub(crate) fn play(&self) -> Play {
        self.book.play
    }

    pub(crate) fn check_rule(&self, rule: &Rule) -> Checked<()> {
        self.book.rules.check(rule)
    }

    pub(crate) fn next_tree(&self) -> usize {
        self.book
            .trees
            .partition_point(|tree| tree.step < self.step)
    }

    fn earlier<T>(&self, claim: Option<&'a Claim<T>>) -> Option<&'a T> {
        claim.filter(|it| it.step < self.step).map(|it| &it.content)
    }

    /// The tree of a value, if the value means something at this point of the proof.
    fn tree(&self, value: Value) -> Checked<&'a Tree> {
        if self.play() == Play::Misere && value.heap > 1 {
            return Err("in misère play, a heap above `*1` must be written as a tree".into());
        }
        self.earlier(self.book.trees.get(value.tree))
            .ok_or_else(|| format!("tree @{} is not defined before this step", value.tree))
    }

    /// The moves in a value's tree, and in its heap.
    pub(crate) fn options(&self, value: Value) -> Checked<Vec<Value>> {
        let in_tree = self.tree(value)?.options.iter();
        let in_tree = in_tree.map(|option| option.plus_heap(value.heap));
        let in_heap = (0..value.heap).map(|heap| Value { heap, ..value });
        Ok(in_tree.chain(in_heap).collect())
    }

    pub(crate) fn is_lost_value(&self, value: Value) -> Checked<bool> {
        let tree = self.tree(value)?;
        Ok(match self.play() {
            Play::Normal => value.heap == 0,
            Play::Misere => tree.is_lost[value.heap],
        })
    }

    /// The sorted numbers of reduced lands.
    fn ids(&mut self, lands: &[Land]) -> Checked<Vec<LandId>> {
        let mut ids = Vec::new();
        for graph in lands.iter().map(Graph::of) {
            ids.push(match self.book.catalogue.find(&graph)? {
                Some(id) => id,
                None => self.new_lands.find_or_add(graph)?,
            });
        }
        ids.sort_unstable();
        Ok(ids)
    }

    /// The sorted numbers of the reduced lands among `parts`.
    pub(crate) fn lands_of(
        &mut self,
        parts: impl IntoIterator<Item = Moved>,
    ) -> Checked<Vec<LandId>> {
        let lands = self.sort_out(&mut Form::default(), parts)?;
        self.ids(&lands)
    }

    /// Adds the values among `parts` to `form`, and returns the reduced lands among them.
    fn sort_out(
        &self,
        form: &mut Form,
        parts: impl IntoIterator<Item = Moved>,
    ) -> Checked<Vec<Land>> {
        let mut lands = Vec::new();
        for part in parts {
            match part {
                Moved::Value(value) => self.tree(value).map(|_| form.add_value(value))?,
                Moved::Land(regions) => lands.extend(regions.reduced()),
            }
        }
        Ok(lands)
    }

    fn with_lands(&self, mut form: Form, ids: &[LandId]) -> Form {
        for &id in ids {
            let known = self.earlier(self.book.lands.get(&id));
            match (known, form.lands.binary_search(&id), self.play()) {
                (Some(&value), ..) => form.add_value(value),
                // Two equal lands have equal nimbers, which cancel.
                (None, Ok(twin), Play::Normal) => drop(form.lands.remove(twin)),
                (None, Ok(place) | Err(place), _) => form.lands.insert(place, id),
            }
        }
        form
    }

    /// Whether `holds` for the form of `rest` with `parts`, as they are or with some of their
    /// fragments replaced. All those forms act alike.
    pub(crate) fn has_form(
        &mut self,
        mut rest: Form,
        parts: impl IntoIterator<Item = Moved>,
        mut holds: impl FnMut(&Form, &Self) -> Checked<bool>,
    ) -> Checked<bool> {
        let mut open = vec![(self.sort_out(&mut rest, parts)?, rest.heap)];
        let (mut seen, mut replacements) = (HashSet::new(), 0);
        while let Some((lands, heap)) = open.pop() {
            let ids = self.ids(&lands)?;
            let form = self.with_lands(
                Form {
                    heap,
                    ..rest.clone()
                },
                &ids,
            );
            if holds(&form, self)? {
                return Ok(true);
            } else if !seen.insert((ids, heap)) {
                continue;
            }
            for (place, land) in lands.iter().enumerate() {
                for (new, more) in self.book.rules.apply(land, self.step)? {
                    replacements += 1;
                    if replacements > MOST_REPLACEMENTS {
                        return Err(format!("a sum has over {MOST_REPLACEMENTS} replacements"));
                    }
                    let others = lands[..place].iter().chain(&lands[place + 1..]);
                    open.push((others.cloned().chain(new).collect(), heap ^ more));
                }
            }
        }
        Ok(false)
    }

    /// The form of a sum, perhaps without the part at one place.
    pub(crate) fn form(&mut self, sum: &[Part], without: Option<usize>) -> Checked<Form> {
        let parts = (0..).zip(sum).filter(|&(place, _)| Some(place) != without);
        let mut form = Form::default();
        let lands = self.sort_out(&mut form, parts.map(|(_, part)| part.unmoved()))?;
        let ids = self.ids(&lands)?;
        Ok(self.with_lands(form, &ids))
    }

    /// The single value that a form equals, if it is one or a step has said so.
    pub(crate) fn value(&self, form: &Form) -> Option<Value> {
        let trees = self
            .book
            .tree_sums
            .get(&form.trees)
            .filter(|_| form.lands.is_empty());
        let total = self.earlier(trees).map(|it| it.plus_heap(form.heap));
        form.as_value().or(total)
    }

    pub(crate) fn is_lost(&self, form: &Form) -> Checked<bool> {
        match form.as_value() {
            Some(value) => self.is_lost_value(value),
            None => Ok(self.earlier(self.book.lost.get(form)).is_some()),
        }
    }
}

impl Form {
    fn add_value(&mut self, Value { tree, heap }: Value) {
        self.heap ^= heap;
        if tree > 0 {
            let place = self.trees.partition_point(|&other| other < tree);
            self.trees.insert(place, tree);
        }
    }

    /// The form as it stands, if it has no land and at most one tree.
    pub(crate) fn as_value(&self) -> Option<Value> {
        let (tree, heap) = (self.trees.first().copied().unwrap_or(0), self.heap);
        (self.lands.is_empty() && self.trees.len() <= 1).then_some(Value { tree, heap })
    }
}
