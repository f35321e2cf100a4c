//! Version 2, with its rules for fragments.

use crate::forgeries::{flip_star, forged};
use crate::*;

#[test]
fn proofs_with_rules_are_accepted_only_as_version_2() {
    for proof in WITH_RULES {
        assert!(!check(proof).unwrap().answers[0].is_win);
        let older = text_of(proof).replacen("sprouts-proof 2", "sprouts-proof 1", 1);
        assert!(refusal(older).1.ends_with("version 1 has no rules"));
    }
}

#[test]
fn a_rule_with_another_heap_is_refused_where_it_stands() {
    for proof in WITH_RULES {
        let flip = |line: &str| line.starts_with("rule").then(|| flip_star(line));
        for (line, text) in forged(proof, flip) {
            let (refused_at, reason) = refusal(text);
            assert_eq!(refused_at, line);
            assert!(reason.ends_with("do not act alike"), "{reason}");
        }
    }
}

#[test]
fn a_rule_serves_only_the_steps_after_it() {
    for proof in WITH_RULES {
        let text = text_of(proof);
        let lines = text.lines().filter(|&it| it != "end");
        let (rules, rest): (Vec<_>, Vec<_>) = lines.partition(|it| it.starts_with("rule"));
        let (_, reason) = refusal([rest, rules, vec!["end"]].concat().join("\n"));
        assert!(!reason.contains("fragment"), "{reason}");
    }
}

#[test]
fn a_malformed_rule_is_refused() {
    for (rule, reason) in [
        ("0*10.A|2A 0*10.A|0.A", "fewer lives"),
        ("0*10.A|0*2.A 0*10.A|2A", "more than 6 lives"),
        ("0*10.AB|0.AB 0*10.A|2A", "more than one spot"),
        ("0*10.A|0.A+0*10.A|2A 0*10.A|2A", "more than one spot"),
        ("0*10.A|0.A+1 0*10.A|2A", "not connected"),
        ("0*10.A|0.A 0*10.A|2A+@1", "no trees"),
        ("0*10.A|0.A 0*11.A|2A", "do not act alike"),
        ("0*10.A|0.A 0*10.2", "do not act alike"),
    ] {
        let refused = refusal(format!("sprouts-proof 2 misere\nrule {rule}\nend")).1;
        assert!(refused.contains(reason), "{rule}: {refused}");
    }
}

#[test]
fn the_rules_in_the_manual_hold() {
    let manual = include_str!("../../../docs/proof-format.md").lines();
    let rules = Vec::from_iter(manual.filter(|it| it.starts_with("rule ")));
    let proof = format!(
        "sprouts-proof 2 normal\n{}\nanswer ! loss\nend",
        rules.join("\n")
    );
    assert_eq!(check(proof).unwrap().steps, 3);
}
