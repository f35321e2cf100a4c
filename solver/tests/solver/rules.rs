//! The rules for fragments: the search finds them, and the checker judges them by code of its own.

use fastrand::Rng;
use sprouts_checker::Refusal;
use sprouts_games::{Children, Play};

use crate::minimax::Minimax;
use crate::support::*;

/// Those that random games from some starts meet.
fn rules(play: Play, games: usize) -> Vec<String> {
    let mut generator = match play {
        Play::Normal => GAME.rules().nimber_generator(1 << 30),
        Play::Misere => GAME.rules().misere_generator(1 << 30),
    };
    let (mut rng, mut children) = (Rng::with_seed(1), Children::default());
    for game in 0..games {
        let mut lands = vec![land(&format!("0*{}", 4 + game % 6))];
        while let Some(land) = lands.pop() {
            (generator.expand(&land, &mut children, &mut |_| false)).unwrap();
            let (id, _) = children.get(rng.usize(..children.count()));
            lands.extend(generator.play(&land, id));
        }
    }
    generator.take_rules()
}

fn check(play: Play, rules: &[String]) -> Result<(), Refusal> {
    let steps = String::from_iter(rules.iter().map(|it| format!("rule {it}\n")));
    let proof = format!("sprouts-proof 2 {play}\n{steps}end");
    match sprouts_checker::verify(proof.as_bytes(), &Default::default(), |_| ()) {
        Err(Refusal::NoAnswer) => Ok(()),
        other => other.map(drop),
    }
}

#[test]
fn the_checker_accepts_every_rule_of_the_search() {
    for play in [Play::Normal, Play::Misere] {
        let rules = rules(play, 2_000);
        assert!(rules.len() > 50, "{} in {play}", rules.len());
        check(play, &rules).unwrap();
    }
}

#[test]
fn a_rule_that_the_checker_accepts_holds_in_real_lands() {
    let (mut rng, mut minimax) = (Rng::with_seed(2), Minimax::new());
    for play in [Play::Normal, Play::Misere] {
        let rules = rules(play, 20);
        let sides = Vec::from_iter(rules.iter().map(|it| it.split_once(' ').unwrap()));
        let (mut accepted, mut refused) = (0, 0);
        for _ in 0..300 {
            let [fragment, other] = [(); 2].map(|()| sides[rng.usize(..sides.len())]);
            let rule = [fragment.0, other.1];
            if check(play, &[rule.join(" ")]).is_err() {
                refused += 1;
                continue;
            }
            accepted += 1;
            for (first, second) in [("0", "2"), ("1", "1"), ("2", "12")] {
                let [ours, theirs] = rule.map(|side| {
                    let heaps = side.replace("+*1", "+1").replace("+*2", "+1a1a");
                    let heaps = heaps.replace("+*3", "+1+1a1a");
                    position(&heaps.replace("0*10", first).replace("0*11", second))
                });
                match play {
                    Play::Normal => assert_eq!(minimax.nimber(&ours), minimax.nimber(&theirs)),
                    Play::Misere => assert_eq!(minimax.tree(&ours), minimax.tree(&theirs)),
                }
            }
        }
        assert!(accepted > 10 && refused > 100, "{accepted} and {refused}");
    }
}
