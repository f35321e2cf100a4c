//! The five kinds of step: what each claims, and when it holds.

use std::collections::{BTreeSet, HashSet};

use crate::book::{Entry, Form, View};
use crate::fragment::Marked;
use crate::input::{Line, Paragraph};
use crate::moves::each_move;
use crate::notation::{number, quoted};
use crate::rules::Rule;
use crate::sum::{Moved, Part, Value, read_position, read_sum, respelled};
use crate::{Answer, Checked, Play, Refusal};

const MOST_MOVES: usize = 10_000_000;

pub(crate) enum Step {
    /// Defines the tree with this number by its options.
    Tree(usize, Vec<Value>),
    /// The sum acts like the value in every misère sum.
    Equal(Vec<Part>, Value),
    /// A fragment acts like a smaller one in every land.
    Rule(Rule),
    /// The player to move loses the sum. The lines after it give the replies.
    Lost(Vec<Part>),
    /// What the proof is for, as the proof spells it. A win comes with a part and a move in it,
    /// unless no move is left.
    Answer(Answer, Option<[String; 2]>),
}

impl Step {
    pub(crate) fn read(line: &Line, play: Play, allows_rules: bool) -> Checked<Self> {
        Ok(match (&line.words()[..], play) {
            (["tree", name, options @ ..], Play::Misere) => {
                let options = options.iter().map(|option| Value::read(option));
                let name = number(name.strip_prefix('@').unwrap_or(name))?;
                Self::Tree(name, options.collect::<Checked<_>>()?)
            }
            (["equal", sum, value], Play::Misere) => {
                Self::Equal(read_sum(sum)?, Value::read(value)?)
            }
            (["rule", ..], _) if !allows_rules => return Err("version 1 has no rules".into()),
            (["rule", fragment, replacement], _) => {
                let marked = |text| Marked::of(&read_sum(text)?);
                Self::Rule(Rule::new(marked(fragment)?, marked(replacement)?)?)
            }
            (["lost", sum], _) => Self::Lost(read_sum(sum)?),
            (["answer", position, outcome @ ("win" | "loss"), rest @ ..], _) => {
                let (nimber, rest) = match (rest, play) {
                    (["nimber", nimber, rest @ ..], Play::Normal) => (Some(number(nimber)?), rest),
                    _ => (None, rest),
                };
                let (winning_move, result) = match (*outcome, rest) {
                    (_, []) => (None, None),
                    ("win", ["move", part, text, "to", result]) => {
                        (Some([part, text].map(|it| it.to_string())), Some(result))
                    }
                    _ => return Err("an answer may end only with a nimber and a move".into()),
                };
                let answer = Answer {
                    position: position.to_string(),
                    is_win: *outcome == "win",
                    nimber,
                    winning_move: result.map(|it| it.to_string()),
                };
                Self::Answer(answer, winning_move)
            }
            _ => return Err(format!("this is no step of a proof in {play} play")),
        })
    }

    /// What to report, if this step is an answer.
    pub(crate) fn answer(&self) -> Checked<Option<Answer>> {
        let Self::Answer(written, _) = self else {
            return Ok(None);
        };
        Ok(Some(Answer {
            position: respelled(&written.position)?,
            winning_move: written.winning_move.as_deref().map(respelled).transpose()?,
            ..*written
        }))
    }

    /// What later steps may use.
    pub(crate) fn claim(&self, view: &mut View<'_>) -> Checked<Entry> {
        Ok(match self {
            Self::Tree(name, _) if *name != view.next_tree() => {
                return Err(format!("the next tree is @{}", view.next_tree()));
            }
            Self::Tree(_, options) => {
                for &option in options {
                    view.is_lost_value(option)?;
                }
                Entry::Tree(options.clone())
            }
            Self::Equal(sum, value) => {
                view.is_lost_value(*value)?;
                let Form { lands, trees, heap } = view.form(sum, None)?;
                match (&lands[..], trees.len()) {
                    (&[land], 0) => Entry::Land(land, value.plus_heap(heap)),
                    ([], 2..) => Entry::TreeSum(trees, value.plus_heap(heap)),
                    ([], _) => Entry::Nothing,
                    _ => return Err("only one land, or a sum of trees, can equal a tree".into()),
                }
            }
            Self::Lost(sum) => {
                let form = view.form(sum, None)?;
                match (view.play(), &form.lands[..], form.heap) {
                    (Play::Misere, ..) => Entry::Lost(form),
                    // A land beside a heap is lost exactly when the heap is its nimber.
                    (Play::Normal, &[land], heap) => Entry::Land(land, Value { tree: 0, heap }),
                    (Play::Normal, [], _) => Entry::Nothing,
                    _ => return Err("the sum has more than one land of unknown nimber".into()),
                }
            }
            Self::Rule(rule) => {
                for heap in rule.heaps() {
                    view.is_lost_value(Value { tree: 0, heap })?;
                }
                Entry::Rule(rule.clone())
            }
            Self::Answer(..) => Entry::Nothing,
        })
    }

    pub(crate) fn check(&self, text: &Paragraph, view: &mut View<'_>) -> Result<(), Refusal> {
        let mut won = HashSet::new();
        for line in &text.replies {
            let form = match (self, &line.words()[..]) {
                (Self::Lost(_), ["reply", sum, part, reply]) => check_reply(sum, part, reply, view),
                _ => Err("a reply has a sum, a part and a move, and follows a lost sum".into()),
            };
            won.insert(form.map_err(|reason| line.refused(reason))?);
        }
        let checked = match self {
            Self::Tree(..) => Ok(()),
            Self::Equal(sum, value) => check_equal(sum, *value, view),
            Self::Rule(rule) => view.check_rule(rule),
            Self::Lost(sum) => check_lost(sum, &won, view),
            Self::Answer(answer, winning_move) => check_answer(answer, winning_move.as_ref(), view),
        };
        checked.map_err(|reason| text.head.refused(reason))
    }
}

/// Checks that the sum is won by the move, and returns its form.
fn check_reply(sum: &str, part: &str, reply: &str, view: &mut View<'_>) -> Checked<Form> {
    let sum = read_sum(sum)?;
    let (place, moved) = play(&sum, part, reply, view)?;
    let rest = view.form(&sum, Some(place))?;
    if !view.has_form(rest, [moved], |form, view| view.is_lost(form))? {
        return Err("no earlier step shows that the move leaves a lost sum".into());
    }
    view.form(&sum, None)
}

/// Makes a move in the part with the number `part`, and returns its place and what it becomes.
fn play(sum: &[Part], part: &str, text: &str, view: &View<'_>) -> Checked<(usize, Moved)> {
    let place = number(part)?.wrapping_sub(1);
    let moved = match sum.get(place).ok_or("the sum has no such part")? {
        Part::Land(written) => Moved::Land(written.read_move(text)?.play(&written.land)),
        Part::Value(value) => match Value::read(text)? {
            option if view.options(*value)?.contains(&option) => Moved::Value(option),
            _ => return Err(format!("{} is not an option of the part", quoted(text))),
        },
    };
    Ok((place, moved))
}

/// Checks that each move of the sum leaves a form that `holds`, and returns how many moves there are.
fn check_moves(
    sum: &[Part],
    view: &mut View<'_>,
    complaint: &str,
    mut holds: impl FnMut(&Form, &View<'_>) -> Checked<bool>,
) -> Checked<usize> {
    let mut count = 0;
    for (place, part) in sum.iter().enumerate() {
        let rest = view.form(sum, Some(place))?;
        let options = match part {
            Part::Value(value) => view.options(*value)?,
            Part::Land(_) => Vec::new(),
        };
        let mut visit = |make: &dyn Fn() -> Moved| {
            count += 1;
            if count > MOST_MOVES {
                Err(format!("the sum has more than {MOST_MOVES} moves"))
            } else if view.has_form(rest.clone(), [make()], &mut holds)? {
                Ok(())
            } else {
                Err(format!(
                    "the move in part {} to `{}` {complaint}",
                    place + 1,
                    make()
                ))
            }
        };
        for option in options {
            visit(&|| Moved::Value(option))?;
        }
        if let Part::Land(written) = part {
            let land = &written.land;
            each_move(land, &mut |it| visit(&|| Moved::Land(it.play(land))))?;
        }
    }
    Ok(count)
}

/// A sum is lost if every move leaves a won one. In misère play there must also be a move.
fn check_lost(sum: &[Part], won: &HashSet<Form>, view: &mut View<'_>) -> Checked<()> {
    let is_won = |form: &Form, view: &View<'_>| match form.as_value() {
        Some(value) => Ok(!view.is_lost_value(value)?),
        None => Ok(won.contains(form)),
    };
    match (check_moves(sum, view, "has no reply", is_won)?, view.play()) {
        (0, Play::Misere) => Err("with no move left, the player to move wins".into()),
        _ => Ok(()),
    }
}

/// G acts like H if it has all H's options, and each of its other options has H as an option.
/// If H has no options, G must also be won.
fn check_equal(sum: &[Part], value: Value, view: &mut View<'_>) -> Checked<()> {
    let theirs: BTreeSet<Value> = view.options(value)?.into_iter().collect();
    let mut ours = BTreeSet::new();
    let is_allowed = |form: &Form, view: &View<'_>| {
        let Some(option) = view.value(form) else {
            return Ok(false);
        };
        ours.insert(option);
        Ok(theirs.contains(&option) || view.options(option)?.contains(&value))
    };
    let complaint = "is not shown to equal an option of the tree, or to have the tree as an option";
    check_moves(sum, view, complaint, is_allowed)?;
    if let Some(&missing) = theirs.difference(&ours).next() {
        return Err(format!("no move leads to `{}`", Moved::Value(missing)));
    }
    let mut is_won = ours.is_empty();
    for &option in &ours {
        is_won |= view.is_lost_value(option)?;
    }
    match theirs.is_empty() && !is_won {
        true => Err("a lost sum cannot equal the game with no moves".into()),
        false => Ok(()),
    }
}

fn is_shown_lost(position: &[Part], view: &mut View<'_>) -> Checked<bool> {
    let parts = position.iter().map(Part::unmoved);
    view.has_form(Form::default(), parts, |form, view| view.is_lost(form))
}

fn check_answer(answer: &Answer, by: Option<&[String; 2]>, view: &mut View<'_>) -> Checked<()> {
    let position = read_position(&answer.position)?;
    let has_nimber =
        |form: &Form, _: &View<'_>| Ok(form.as_value().map(|value| value.heap) == answer.nimber);
    let parts = position.iter().map(Part::unmoved);
    if answer.nimber.is_some() && !view.has_form(Form::default(), parts, has_nimber)? {
        return Err("the earlier steps do not give the position this nimber".into());
    }
    let holds = match by.zip(answer.winning_move.as_ref()) {
        Some(([part, text], result)) => {
            let (place, moved) = play(&position, part, text, view)?;
            let others = (0..).zip(&position).filter(|&(other, _)| other != place);
            let made = others.map(|(_, part)| part.unmoved()).chain([moved]);
            let named = read_position(result)?;
            if view.lands_of(made)? != view.lands_of(named.iter().map(Part::unmoved))? {
                return Err(format!("the move does not lead to {}", quoted(result)));
            }
            is_shown_lost(&named, view)?
        }
        None if answer.is_win => {
            view.play() == Play::Misere
                && view
                    .lands_of(position.iter().map(Part::unmoved))?
                    .is_empty()
        }
        None => is_shown_lost(&position, view)?,
    };
    match holds {
        true => Ok(()),
        false => Err("the earlier steps do not show this outcome".into()),
    }
}
