//! Facts on their way out of one solver and into another.

use std::collections::HashSet;
use std::mem::discriminant;

use sprouts_games::{CostedFact, Fact, MisereSum, Nimber, Node, Outcome, Play, Subject, TreeName};
use sprouts_solver::{LearnError, SearchError, Solver};

use crate::minimax::Minimax;
use crate::samples::nodes;
use crate::support::*;

/// A solver that publishes all that it proves.
fn teacher(tree_lives: u32) -> Solver {
    solver_with(|it| (it.publish_cost, it.tree_lives) = (0, tree_lives))
}

fn facts_from(solver: &Solver, nodes: &[Node]) -> Vec<CostedFact> {
    let mut searcher = solver.searcher();
    let facts = nodes.iter().flat_map(|node| {
        solve(&mut searcher, node);
        solver.take_facts()
    });
    facts.collect()
}

fn teach(solver: &Solver, facts: &[CostedFact]) {
    for proved in facts {
        assert_eq!(
            solver.learn(&proved.fact, proved.cost),
            Ok(()),
            "{proved:?}"
        );
    }
}

fn assert_trees_come_first(facts: &[CostedFact]) {
    let mut known = HashSet::new();
    for CostedFact { fact, .. } in facts {
        assert!(fact.trees().iter().all(|it| known.contains(it)), "{fact:?}");
        if let Fact::Tree(options) = fact {
            known.insert(TreeName::of(options));
        }
    }
    assert!(!known.is_empty());
}

#[test]
fn published_facts_are_true_and_storable() {
    let mut minimax = Minimax::new();
    let mut kinds = HashSet::new();
    for tree_lives in [3, 6, 9] {
        let facts = facts_from(&teacher(tree_lives), &nodes(30, 80, 12));
        assert_trees_come_first(&facts);
        for CostedFact { fact, .. } in facts {
            assert!(minimax.is_true(&fact), "{fact:?}");
            kinds.insert(discriminant(&fact));
            let subject = Subject::from_key(GAME, &fact.subject().to_key()).unwrap();
            assert_eq!(Fact::from_value(subject, &fact.to_value()), Ok(fact));
        }
    }
    assert_eq!(kinds.len(), 5);
}

#[test]
fn a_result_is_published_whatever_it_cost() {
    let solver = solver_with(|it| it.publish_cost = u64::MAX);
    let mut searcher = solver.searcher();
    for play in [Play::Normal, Play::Misere] {
        let node = Node::plain(position("0*4"), play);
        let found = outcome(&mut searcher, &node);
        let facts = solver.take_facts();
        assert!(facts.iter().any(|it| it.fact.settles(&node) == Some(found)));
    }
}

#[test]
fn facts_below_a_node_save_a_second_solver_work() {
    for (typed, play) in [("0*9", Play::Normal), ("0*7", Play::Misere)] {
        let node = Node::plain(position(typed), play);
        let first = teacher(8);
        let cold = solve(&mut first.searcher(), &node);
        let mut facts = first.take_facts();
        facts.retain(|proved| proved.fact.settles(&node).is_none());
        let second = teacher(8);
        teach(&second, &facts);
        let taught = solve(&mut second.searcher(), &node);
        assert_eq!(taught.estimate, cold.estimate);
        assert!(taught.children < cold.children / 2, "{taught:?}, {cold:?}");
    }
}

#[test]
fn facts_serve_a_solver_that_reduces_other_lands() {
    let (mut minimax, nodes) = (Minimax::new(), nodes(31, 50, 11));
    for (theirs, ours) in [(9, 0), (9, 5), (4, 10), (0, 8)] {
        let taught = teacher(ours);
        teach(
            &taught,
            &facts_from(&teacher(theirs), &nodes[..nodes.len() / 2]),
        );
        let [mut searcher, mut untaught] = [taught.searcher(), teacher(ours).searcher()];
        let (mut work, mut cold_work) = (0, 0);
        for node in &nodes {
            let report = solve(&mut searcher, node);
            assert_eq!(
                report.estimate.outcome(),
                Some(minimax.outcome(node)),
                "{}",
                show(node)
            );
            work += report.children;
            cold_work += solve(&mut untaught, node).children;
        }
        assert!(work < cold_work, "{theirs} to {ours}: {work}, {cold_work}");
    }
}

#[test]
fn a_conflict_names_the_fact_that_stands() {
    let (land, empty) = (land("0*3"), TreeName::of(&[]));
    let is = |nimber| Fact::Nimber(land.clone(), Nimber(nimber));
    let is_not = |nimber| Fact::NotNimber(land.clone(), Nimber(nimber));
    let tree = |name| Fact::LandTree(land.clone(), name);
    let misere = |outcome| Fact::Misere(position("0*3").into(), outcome);
    for (first, second) in [
        (is(1), is(2)),
        (is(1), is_not(1)),
        (is_not(2), is(2)),
        (is(1), is(30)),
        (is(30), is(1)),
        (is(30), is_not(30)),
        (is_not(30), is(30)),
        (tree(TreeName::of(&[empty])), tree(empty)),
        (misere(Outcome::Loss), misere(Outcome::Win)),
    ] {
        let solver = teacher(8);
        for fact in [&Fact::Tree(vec![]), &Fact::Tree(vec![empty]), &first] {
            solver.learn(fact, 1).unwrap();
        }
        let conflict = LearnError::Conflict(first.clone().into());
        assert_eq!(solver.learn(&second, 1), Err(conflict), "{second:?}");
        assert_eq!(solver.learn(&first, 1), Ok(()));
    }
}

#[test]
fn an_unknown_tree_is_named() {
    let (solver, name) = (teacher(8), TreeName([7; 16]));
    for fact in [Fact::Tree(vec![name]), Fact::LandTree(land("0*3"), name)] {
        assert_eq!(solver.learn(&fact, 1), Err(LearnError::UnknownTree(name)));
    }
    let node = Node::Misere(MisereSum::new(position("0*3"), vec![name], false));
    let (mut searcher, unknown) = (solver.searcher(), SearchError::UnknownTree(name));
    assert_eq!(searcher.search(&node, BUDGET, &NEVER), Err(unknown.clone()));
    assert_eq!(searcher.split(&node), Err(unknown));
}

#[test]
fn trees_are_published_again_on_request() {
    let solver = teacher(8);
    let misere = |typed| [Node::plain(position(typed), Play::Misere)];
    facts_from(&solver, &misere("0*4"));
    solver.republish_trees();
    assert_trees_come_first(&facts_from(&solver, &misere("0*6")));
}

/// The nimbers are false, so any use of them would show.
#[test]
fn normal_play_facts_never_reach_misere_answers() {
    let (mut minimax, nodes) = (Minimax::new(), nodes(32, 50, 11));
    let facts = facts_from(&teacher(8), &nodes);
    let lands = facts.iter().filter_map(|proved| match &proved.fact {
        Fact::Nimber(land, _) | Fact::NotNimber(land, _) => Some(land),
        _ => None,
    });
    // Lands that simplify alike share one record, so the lies about them must agree.
    let mut generator = GAME.rules().nimber_generator(16 << 20);
    let truthful = teacher(8);
    let lies = lands.map(|land| {
        let truth = minimax.nimber(&land.clone().into());
        let fact = |nimber| Fact::Nimber(land.clone(), nimber);
        assert_eq!(truthful.learn(&fact(truth), 1), Ok(()));
        let (_, heap) = generator.simplify(&land.clone().into());
        let lie = Nimber((truth == heap).into()) + heap;
        assert_ne!(lie, truth);
        fact(lie)
    });
    let lies: Vec<Fact> = lies.collect();
    for tree_lives in [0, 8] {
        let solver = teacher(tree_lives);
        for lie in &lies {
            assert_eq!(solver.learn(lie, 1), Ok(()), "{lie:?}");
        }
        let mut searcher = solver.searcher();
        for node in nodes.iter().filter(|node| node.play() == Play::Misere) {
            assert_eq!(
                outcome(&mut searcher, node),
                minimax.outcome(node),
                "{}",
                show(node)
            );
        }
        let mut couples = nodes.iter().filter(|it| matches!(it, Node::Couple(..)));
        let is_misled = couples.any(|it| outcome(&mut searcher, it) != minimax.outcome(it));
        assert!(is_misled, "the lies did not reach normal play either");
    }
}

#[test]
fn expected_losses_shorten_a_second_search() {
    for (spots, play) in [("24", Play::Normal), ("14", Play::Misere)] {
        let node = Node::plain(position(spots), play);
        let teacher = solver_with(|it| it.publish_cost = 0);
        let (mut searcher, pupil) = (teacher.searcher(), solver_with(|_| {}));
        let (mut cold, mut is_open) = (0, true);
        // In slices, since the outbox is bounded.
        while is_open {
            let report = searcher.search(&node, 10_000, &NEVER).unwrap();
            cold += report.children;
            for proved in teacher.take_facts() {
                if let Some((lost, Outcome::Loss)) = proved.fact.as_outcome() {
                    pupil.expect_loss(&lost);
                }
            }
            is_open = report.estimate.outcome().is_none();
        }
        let report = solve(&mut pupil.searcher(), &node);
        assert_eq!(report.estimate.outcome(), Some(Outcome::Loss));
        assert!(report.children < cold * 3 / 4, "{report:?} after {cold}");
    }
}

#[test]
fn a_loss_that_is_wrongly_expected_changes_no_answer() {
    let (mut minimax, nodes) = (Minimax::new(), nodes(31, 80, 12));
    let misled = solver_with(|_| {});
    let facts = facts_from(&teacher(8), &nodes);
    let claims = facts.iter().filter_map(|it| it.fact.as_outcome());
    let wins = Vec::from_iter(claims.filter(|(_, outcome)| *outcome == Outcome::Win));
    assert!(wins.len() > 100);
    wins.iter().for_each(|(won, _)| misled.expect_loss(won));
    for CostedFact { fact, .. } in facts_from(&misled, &nodes) {
        assert!(minimax.is_true(&fact), "{fact:?}");
    }
}

#[test]
fn only_a_short_search_hands_over_its_cheap_wins() {
    let solver = solver_with(|_| {});
    solver.prepare_handover();
    let (mut searcher, node) = (solver.searcher(), Node::plain(position("20"), Play::Misere));
    searcher.search(&node, 100_000, &NEVER).unwrap();
    assert_eq!(solver.publish_cheap_wins(100), 100);
    searcher.search(&node, 2_000_000, &NEVER).unwrap();
    assert_eq!(solver.publish_cheap_wins(100), 0);
    assert_eq!(solver.publish_cheap_facts(100), 100);
}

#[test]
fn only_a_short_search_hands_over_its_cheap_misere_losses() {
    let solver = solver_with(|_| {});
    solver.prepare_handover();
    let (mut searcher, node) = (solver.searcher(), Node::plain(position("20"), Play::Misere));
    let mut cheap_sums_of = |children| {
        searcher.search(&node, children, &NEVER).unwrap();
        let is_sum = |it: &&CostedFact| matches!(it.fact, Fact::Misere(..));
        assert!(solver.take_facts().iter().any(|it| is_sum(&it)));
        solver.publish_cheap_facts(usize::MAX);
        solver.take_facts().iter().filter(is_sum).count()
    };
    assert!(cheap_sums_of(2_100_000) > 1_000);
    assert_eq!(cheap_sums_of(200_000), 0);
}
