//! The tree of a search's costly nodes.

use sprouts_games::{Fact, Node, Outcome, Play};
use sprouts_solver::Profile;

use crate::support::*;

fn all_nodes(profile: &Profile) -> Vec<&Profile> {
    let below = profile.below.iter().flat_map(all_nodes);
    below.chain([profile]).collect()
}

#[test]
fn a_profile_accounts_for_the_same_search() {
    for (target, play) in [("15", Play::Normal), ("10", Play::Misere)] {
        let node = Node::plain(position(target), play);
        let report = solve(&mut searcher(), &node);
        let solver = solver_with(|it| it.publish_cost = 0);
        let profile = solver.searcher().profile(&node, BUDGET, &NEVER).unwrap();
        assert_eq!(profile.children, report.children);
        assert_eq!(profile.outcome, report.estimate.outcome());
        assert!(profile.children_given_up > 0);

        // It learns what the trees in the nodes are, but no outcome.
        let second = solver_with(|_| ());
        let facts = solver.take_facts().into_iter().map(|it| it.fact);
        for tree in facts.filter(|it| matches!(it, Fact::Tree(_))) {
            second.learn(&tree, 0).unwrap();
        }
        let (nodes, mut checker) = (all_nodes(&profile), second.searcher());
        assert!(nodes.len() > 10);
        for node in nodes {
            let below: Vec<u64> = node.below.iter().map(|it| it.children).collect();
            assert!(below.is_sorted_by(|a, b| a >= b));
            assert!(below.iter().sum::<u64>() <= node.children);
            assert!(node.children_given_up <= node.children);
            if let Some(shown) = node.outcome {
                assert_eq!(shown, outcome(&mut checker, &node.node));
            }
        }
    }
}

#[test]
fn a_winning_move_is_never_given_up_and_an_open_rival_is() {
    let node = Node::plain(position("18"), Play::Normal);
    let profile = searcher().profile(&node, BUDGET, &NEVER).unwrap();
    let proved = all_nodes(&profile).into_iter();
    let below = proved.filter(|it| it.outcome.is_some());
    let below: Vec<&Profile> = below.flat_map(|it| &it.below).collect();
    for (outcome, is_given_up) in [(Some(Outcome::Loss), false), (None, true)] {
        let mut alike = below.iter().filter(|it| it.outcome == outcome).peekable();
        assert!(alike.peek().is_some());
        assert!(alike.all(|it| it.is_given_up == is_given_up));
    }
}

#[test]
fn a_search_that_is_cut_short_has_an_open_root() {
    let node = Node::plain(position("27"), Play::Normal);
    let profile = searcher().profile(&node, 10_000, &NEVER).unwrap();
    assert_eq!(profile.outcome, None);
    assert!(profile.below.iter().all(|it| !it.is_given_up));
    assert!(!profile.below.is_empty());
}
