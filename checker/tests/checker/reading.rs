use std::io::Read;

use sprouts_checker::{Play, Refusal, Settings, verify};

use crate::*;

#[test]
fn the_fixtures_prove_their_answers() {
    let shown = |proof| {
        let verdict = check(proof).unwrap();
        let answers = verdict.answers.into_iter();
        let answers = answers.map(|it| (it.position, it.is_win, it.nimber, it.winning_move));
        (verdict.play, answers.collect::<Vec<_>>())
    };
    let normal = vec![
        ("0*7".into(), false, Some(0), None),
        ("0*3+1a1a".into(), true, Some(3), Some("0*3+1a2a".into())),
    ];
    assert_eq!(shown(NORMAL), (Play::Normal, normal));
    let misere = vec![
        ("0*6".into(), true, None, Some("0*3.AB|0*2.AB".into())),
        ("!".into(), true, None, None),
        ("0*4+0*4".into(), false, None, None),
    ];
    assert_eq!(shown(MISERE), (Play::Misere, misere));
}

#[test]
fn the_examples_in_the_docs_hold() {
    let blocks = include_str!("../../../docs/proof-format.md").split("```");
    let proofs: Vec<&str> = blocks
        .filter(|it| it.starts_with("\nsprouts-proof"))
        .collect();
    assert_eq!(proofs.len(), 2);
    for proof in proofs {
        check(proof).unwrap();
    }
}

#[test]
fn text_as_editors_save_it_is_the_same_proof() {
    let text = text_of(MISERE);
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        let marked = format!("\u{feff}{text}");
        marked.encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    for saved in [
        text.clone().into_bytes(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\r# a remark\r\r\n").into(),
        text.replace('\n', " \n\n# a remark\n  ").into(),
        text.replace(' ', "\t").into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(check(saved).unwrap(), check(MISERE).unwrap());
    }
}

#[test]
fn every_kind_of_line_end_counts_once_wherever_a_read_stops() {
    for end in ["\n", "\r\n", "\r"] {
        let text = ["sprouts-proof 1 normal", "", "lost 3", "end"].join(end);
        for cut in 0..text.len() {
            let (first, second) = text.as_bytes().split_at(cut);
            let refused = verify(first.chain(second), &Settings::default(), |_| ());
            let is_placed = matches!(refused, Err(Refusal::Wrong { line: 3, .. }));
            assert!(is_placed, "{end:?} cut at {cut}: {refused:?}");
        }
    }
}

#[test]
fn answers_are_in_the_checkers_own_spelling() {
    // As a number, 21 is a start that is won.
    let proof = "sprouts-proof 1 normal
        lost 222
        reply 1 1 1-1[]
        answer 21 loss
        answer 1.1 win move 1 1-1[] to 12
        end";
    let answers = check(proof).unwrap().answers;
    assert_eq!(answers[0].position, "21!");
    assert_eq!(answers[1].winning_move.as_deref(), Some("12!"));

    let many = String::from_iter((1..=13).map(|it| format!("1m({it})1m({it})")));
    for (written, own) in [
        ("0", "0!"),
        ("12!", "12!"),
        ("0*007!", "0*7"),
        ("1.0.0+0*1", "0*2.1+0"),
        ("1m(5)1eY|1Z(25)", "1a1aA|1A"),
        (&many.replace("m(1)", "a"), &many),
    ] {
        // The shard has no step, so that any claim will do.
        let proof = format!("sprouts-proof 1 normal\nanswer {written} loss\nend");
        let shard = Shard::new(2, 2).unwrap();
        let verdict = verify_shard(proof.as_bytes(), shard, &Settings::default(), |_| ());
        assert_eq!(verdict.unwrap().answers[0].position, own);
    }
}

#[test]
fn what_is_no_proof_of_this_version_is_named() {
    for (text, reason) in [
        ("", "stops before"),
        ("[Positions+Nimber]\n0 0", "starts with `sprouts-proof`"),
        ("sprouts-proof 3 normal", "versions 1 and 2 only"),
        ("sprouts-proof 1 drawn", "`normal` or `misere`"),
        (
            "sprouts-proof 1 normal\ntree @1 !\nend",
            "no step of a proof in normal",
        ),
        ("sprouts-proof 1 normal\nend\nend", "nothing may follow"),
        ("sprouts-proof 1 normal\nlost \x1b[2J\nend", "\\u{1b}[2J"),
    ] {
        let refused = refusal(text).1;
        assert!(refused.contains(reason), "{refused}");
    }
    assert!(matches!(
        check("sprouts-proof 1 normal\nend"),
        Err(Refusal::NoAnswer)
    ));
}

#[test]
fn a_step_past_a_limit_or_the_notation_is_refused() {
    for (sum, reason) in [
        ("0*501".into(), "1500 lives"),
        ("0*99999999999".into(), "nine digits"),
        ("0*0".into(), "no spot starts"),
        ("1+*4096".into(), "larger than 4095"),
        (["1"; 1001].join("+"), "1000 parts"),
        ("1".repeat(2 << 20), "bytes long"),
        ("abab".into(), "nested pairs"),
        ("aaaa".into(), "three times"),
        ("1A".into(), "two regions"),
        ("1A.A".into(), "two regions"),
        ("10".into(), "no spot starts"),
        ("1..1".into(), "is empty"),
    ] {
        let (line, refused) = refusal(format!("sprouts-proof 1 normal\nlost {sum}\nend"));
        assert!(line == 2 && refused.contains(reason), "{refused}");
    }
}

#[test]
fn little_memory_changes_nothing_until_it_is_too_little() {
    let within = |memory| {
        let settings = Settings {
            memory,
            threads: 2,
            ..Settings::default()
        };
        let mut batches = 0;
        (verify(MISERE, &settings, |_| batches += 1), batches)
    };
    let (verdict, batches) = within(500_000);
    assert_eq!(verdict.unwrap(), check(MISERE).unwrap());
    assert!(batches > 3, "{batches}");
    assert!(matches!(within(50_000).0, Err(Refusal::OutOfMemory)));
}
