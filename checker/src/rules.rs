//! The rules that a proof has given for fragments, and what they make of a land.

use std::collections::HashMap;
use std::sync::Mutex;

use crate::behaviour::Behaviours;
use crate::catalogue::{Catalogue, LandId};
use crate::fragment::{Fragment, Marked};
use crate::isomorphism::Graph;
use crate::land::Land;
use crate::{Checked, Play};

/// The claim that a fragment acts like a smaller one in every land.
#[derive(Clone)]
pub(crate) struct Rule {
    fragment: Marked,
    replacement: Marked,
}

impl Rule {
    pub(crate) fn new(fragment: Marked, replacement: Marked) -> Checked<Self> {
        match replacement.lives() < fragment.lives() {
            true => Ok(Self {
                fragment,
                replacement,
            }),
            false => Err("the replacement must have fewer lives than the fragment".into()),
        }
    }

    pub(crate) fn heaps(&self) -> [usize; 2] {
        [self.fragment.heap, self.replacement.heap]
    }
}

pub(crate) struct Rules {
    fragments: Catalogue,
    /// Each with the number of its step.
    replacements: HashMap<LandId, Vec<(u64, Marked)>>,
    behaviours: Mutex<Behaviours>,
}

impl Rules {
    pub(crate) fn new(play: Play) -> Self {
        Self {
            fragments: Catalogue::default(),
            replacements: HashMap::new(),
            behaviours: Behaviours::new(play).into(),
        }
    }

    /// Takes a rule on trust, with its markers in either order.
    pub(crate) fn enter(&mut self, step: u64, rule: Rule) -> Checked<()> {
        let given = [rule.fragment, rule.replacement];
        for [fragment, mut replacement] in [given.clone().map(Marked::with_markers_swapped), given]
        {
            let [land] = &fragment.regions.reduced()[..] else {
                return Err("the fragment is not connected".into());
            };
            replacement.heap ^= fragment.heap;
            let id = self.fragments.find_or_add(Graph::of(land))?;
            (self.replacements.entry(id).or_default()).push((step, replacement));
        }
        Ok(())
    }

    pub(crate) fn check(&self, rule: &Rule) -> Checked<()> {
        let mut behaviours = self.behaviours.lock().map_err(|it| it.to_string())?;
        match behaviours.act_alike(&rule.fragment, &rule.replacement)? {
            true => Ok(()),
            false => Err("the two fragments do not act alike".into()),
        }
    }

    /// Each way to replace one fragment of `land` by a rule before `step`: its lands, and a heap.
    pub(crate) fn apply(&self, land: &Land, step: u64) -> Checked<Vec<(Vec<Land>, usize)>> {
        let mut results = Vec::new();
        if self.replacements.is_empty() {
            return Ok(results);
        }
        for fragment in Fragment::all(land) {
            let id = self.fragments.find(&Graph::of(&fragment.marked()))?;
            let rules = id.and_then(|id| self.replacements.get(&id));
            for (_, other) in rules.into_iter().flatten().filter(|it| it.0 < step) {
                results.push((fragment.replaced_by(&other.regions).reduced(), other.heap));
            }
        }
        Ok(results)
    }
}
