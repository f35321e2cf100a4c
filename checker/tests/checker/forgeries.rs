use sprouts_checker::{Settings, verify};

use crate::*;

#[track_caller]
fn assert_refused(play: &str, steps: &str, reason: &str) {
    let refused = refusal(format!("sprouts-proof 1 {play}\n{steps}\nend")).1;
    assert!(refused.contains(reason), "{refused}");
}

/// Each proof that `change` makes of one line of `proof`, with that line's number.
pub(crate) fn forged(proof: &[u8], change: impl Fn(&str) -> Option<String>) -> Vec<(u64, String)> {
    let text = text_of(proof);
    let lines: Vec<&str> = text.lines().collect();
    let changed = (0..lines.len()).filter_map(|place| {
        let new = change(lines[place])?;
        let whole = [&lines[..place], &[&new], &lines[place + 1..]].concat();
        Some((place as u64 + 1, whole.join("\n")))
    });
    let changed: Vec<_> = changed.collect();
    assert!(!changed.is_empty());
    // A sample, to keep the test quick.
    let stride = changed.len().div_ceil(40);
    changed.into_iter().step_by(stride).collect()
}

pub(crate) fn flip_star(sum: &str) -> String {
    match (sum.strip_suffix("+*1"), sum) {
        (Some(rest), _) => rest.into(),
        (_, "!") => "*1".into(),
        (_, "*1") => "!".into(),
        _ => format!("{sum}+*1"),
    }
}

#[test]
fn a_flipped_value_is_refused_where_it_stands() {
    for proof in [NORMAL, MISERE] {
        let flip = |line: &str| Some(format!("lost {}", flip_star(line.strip_prefix("lost ")?)));
        for (line, text) in forged(proof, flip) {
            assert_eq!(refusal(text).0, line);
        }
        let flip = |line: &str| {
            line.contains(" loss")
                .then(|| line.replace(" loss", " win"))
        };
        for (line, text) in forged(proof, flip) {
            assert_eq!(refusal(text).0, line);
        }
    }
    let text = text_of(NORMAL).replace("nimber 3", "nimber 2");
    assert!(refusal(text).1.contains("this nimber"));
}

#[test]
fn a_dropped_step_is_missed() {
    for proof in [NORMAL, MISERE] {
        let text = text_of(proof);
        let heads: Vec<usize> = text.match_indices("\nlost ").map(|(at, _)| at).collect();
        for step in heads.windows(2).step_by(3) {
            refusal([&text[..step[0]], &text[step[1]..]].concat());
        }
        let drop_reply = |line: &str| line.starts_with("reply").then(String::new);
        for (_, text) in forged(proof, drop_reply) {
            assert!(refusal(text).1.contains("has no reply"));
        }
    }
}

#[test]
fn a_step_cannot_rest_on_itself_or_a_later_one() {
    // True, but the nimber of `1` comes too late for the answer that needs it.
    let (one, two) = (
        "lost 1+*1\nreply 1 1 1-1[]",
        "answer 1+1a1a+1a1a win nimber 1",
    );
    assert_refused(
        "normal",
        &format!("{two}\n{one}"),
        "do not give the position",
    );
    // Each of these uses its own claim.
    assert_refused("normal", "lost 1+*1", "has no reply");
    assert_refused("normal", "lost 1+*2\nreply 1+*3 2 *2", "no earlier step");
    assert_refused("misere", "lost 0*3\nreply 0*3+*1 2 !", "no earlier step");
    assert_refused("misere", "tree @1 @1", "not defined before");
    assert_refused("misere", "equal 1 @1\ntree @1 !", "not defined before");
}

#[test]
fn a_wrong_tree_is_refused() {
    let flip = |line: &str| {
        let (claim, value) = line
            .rsplit_once(' ')
            .filter(|_| line.starts_with("equal"))?;
        Some(format!("{claim} {}", flip_star(value)))
    };
    for (line, text) in forged(MISERE, flip) {
        assert_eq!(refusal(text).0, line);
    }
    let drop_option = |line: &str| {
        Some(
            line.strip_prefix("tree")
                .and(line.rsplit_once(' '))?
                .0
                .into(),
        )
    };
    for (_, text) in forged(MISERE, drop_option) {
        refusal(text);
    }
    // Each option of `*2 + *2` has the empty game as an option, but the sum is lost.
    let steps = "tree @1 ! *1\nequal @1+@1 !";
    assert_refused("misere", steps, "a lost sum cannot equal");
    assert_refused("misere", "equal 1 !", "is not shown to equal");
    assert_refused(
        "misere",
        "tree @1 ! *1\nequal 1 @1",
        "no move leads to `*1`",
    );
    assert_refused("misere", "tree @2 !", "the next tree is @1");
}

#[test]
fn the_rules_of_one_play_do_not_serve_in_the_other() {
    assert_refused("misere", "lost !", "the player to move wins");
    assert_refused("misere", "lost 2", "the player to move wins");
    assert_refused("misere", "answer 0*5+0*5 loss", "do not show");
    assert_refused("misere", "lost *2+*2", "written as a tree");
    assert_refused("misere", "answer ! win nimber 0", "may end only");
    assert_refused("normal", "answer ! win", "do not show");
    assert_refused("normal", "equal 1 *1", "no step");
    refusal(text_of(NORMAL).replacen("normal", "misere", 1));
}

#[test]
fn another_root_or_another_move_is_refused() {
    for (proof, old, new, reason) in [
        (NORMAL, "answer 0*7", "answer 0*8", "do not give"),
        (NORMAL, "to 0*3+1a2a", "to 0*7", "does not lead to"),
        (
            NORMAL,
            "answer 0*7 loss nimber 0",
            "answer *1+*1 loss",
            "not a position",
        ),
        (
            MISERE,
            "answer 0*4+0*4",
            "answer 0*4+0*4+0*4",
            "do not show",
        ),
        (
            MISERE,
            "1-1[1*3] to 0*3.AB|0*2.AB",
            "1-1 to 0*4.1a1a",
            "do not show",
        ),
        (MISERE, "answer ! win", "answer 1 win", "do not show"),
    ] {
        let refused = refusal(text_of(proof).replace(old, new)).1;
        assert!(refused.contains(reason), "{refused}");
    }
}

#[test]
fn an_illegal_reply_is_refused() {
    for (land, reply) in [
        ("0", "1-1"),
        ("0*2", "1-1[1*2]"),
        ("0.2", "2-2[]"),
        ("0.2", "1-2[]"),
        ("1a1a", "2-4[]"),
        ("1a1a", "1-3"),
        ("1a1a", "1-3[1]"),
        ("1a1a", "1-5[]"),
        ("1a1a", "0-1[]"),
        ("AB|AB", "1-4[]"),
        ("1.AB|1.AB", "2-3[4]"),
    ] {
        let steps = format!("lost 0\nreply {land} 1 {reply}");
        assert_refused("normal", &steps, "not a legal move");
    }
    assert_refused("normal", "lost 0\nreply *1 1 *1", "not an option");
    assert_refused("normal", "lost 0\nreply 1 2 1-1[]", "no such part");
}

#[test]
fn a_truncated_file_is_refused() {
    let text = text_of(NORMAL);
    for whole in [NORMAL, text.trim_end().as_bytes()] {
        let (early, late) = (0..whole.len(), whole.len() - 12..whole.len());
        for length in early.step_by(whole.len() / 30).chain(late) {
            assert!(check(&whole[..length]).is_err(), "{length}");
        }
    }
}

#[test]
fn a_wrong_step_fails_in_just_one_shard() {
    let drop_reply = |line: &str| line.starts_with("reply").then(String::new);
    for (_, text) in forged(NORMAL, drop_reply).into_iter().step_by(5) {
        let failures = (1..=4).filter(|&shard| {
            let shard = Shard::new(shard, 4).unwrap();
            verify_shard(text.as_bytes(), shard, &Settings::default(), |_| ()).is_err()
        });
        assert_eq!(failures.count(), 1);
    }
}

#[test]
#[expect(deprecated)]
fn numbers_that_name_no_shard_prove_nothing() {
    let check_with = |shard| {
        let settings = Settings {
            shard,
            ..Settings::default()
        };
        verify(NORMAL, &settings, |_| ())
    };
    for (number, count) in [(0, 1), (2, 1), (0, 0), (1, 0), (0, 4), (5, 4)] {
        assert_eq!(Shard::new(number, count), None);
        let refused = check_with((number, count)).unwrap_err().to_string();
        assert!(refused.starts_with("there is no shard"), "{refused}");
    }
    let halves = [1, 2].map(|number| check_with((number, 2)).unwrap());
    assert_eq!(halves[0].checked + halves[1].checked, halves[0].steps);
}
