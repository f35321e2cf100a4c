//! Right answers from one process.

use serde_json::json;

use crate::process::{column, count};
use crate::reference::{check_starts, check_winning_moves, known, table};
use crate::sandbox::Sandbox;

#[test]
fn starts_agree_with_the_published_results() {
    let sandbox = Sandbox::new();
    check_starts(|command| sandbox.lines(command));
}

#[test]
fn nimbers_agree_with_the_reference() {
    for name in ["values.tsv", "nimbers.tsv"] {
        let answers = Sandbox::new().lines(&format!("solve --nimber --file {}", table(name)));
        let nimbers = known(name, "nimber");
        assert_eq!(column(&answers, "target"), known(name, "position"));
        assert_eq!(column(&answers, "nimber"), nimbers);
        let outcomes = nimbers
            .iter()
            .map(|nimber| if nimber == "0" { "loss" } else { "win" });
        assert_eq!(column(&answers, "outcome"), Vec::from_iter(outcomes));
        check_winning_moves(&answers, "");
    }
}

#[test]
fn misere_outcomes_agree_with_the_reference() {
    for name in ["values.tsv", "nimbers.tsv"] {
        let rows = known(name, "position")
            .into_iter()
            .zip(known(name, "misere"));
        let (positions, outcomes): (Vec<_>, Vec<_>) =
            rows.filter(|(_, outcome)| outcome != "-").unzip();
        let sandbox = Sandbox::new();
        sandbox.write("positions", positions.join("\n"));
        let answers = sandbox.lines("solve --misere --file positions");
        assert_eq!(column(&answers, "outcome"), outcomes);
        check_winning_moves(&answers, "--misere");
    }
}

#[test]
fn the_census_agrees_with_the_reference() {
    let counts = Sandbox::new().lines("census 2..5");
    for field in ["trees", "reduced_trees"] {
        assert_eq!(column(&counts, field), known("census.tsv", field)[..4]);
    }
}

#[test]
fn answers_do_not_depend_on_threads_or_memory() {
    for options in ["--threads 1 --memory 64MB", "--threads 5 --memory 1GiB"] {
        let answers = Sandbox::new().lines(&format!("solve 9..12 --no-store {options}"));
        assert_eq!(
            column(&answers, "outcome"),
            known("starts.tsv", "normal")[8..12]
        );
    }
}

#[test]
fn a_line_has_the_documented_fields() {
    let mut line = Sandbox::new().line("solve 2 --misere");
    assert!(line["seconds"].take().is_f64());
    assert!(line["children"].take().is_u64());
    let expected = json!({
        "target": "2", "position": "0*2", "play": "misere", "outcome": "loss",
        "nimber": null, "winning_move": null, "seconds": null, "children": null,
    });
    assert_eq!(line, expected);
}

#[test]
fn targets_come_back_as_typed_and_in_order() {
    let answers = Sandbox::new().lines("solve 7 3-4 12! 0.aa 0.2 ! 7");
    assert_eq!(
        column(&answers, "target"),
        ["7", "3", "4", "12!", "0.aa", "0.2", "!", "7"]
    );
    let all_digits = answers[3]["position"].as_str().unwrap().strip_suffix('!');
    assert!(all_digits.unwrap().parse::<u32>().is_ok());
    assert_eq!(answers[4]["position"], answers[5]["position"]);
    assert_eq!(answers[6]["outcome"], "loss");
    assert!(count(&answers[0], "children") > 0);
}

#[test]
fn text_output_is_a_line_a_target() {
    let ended = Sandbox::new().run("solve 2..3 --nimber").exits(0);
    let [two, three] = Vec::from_iter(ended.stdout.lines())[..] else {
        panic!("{}", ended.stdout);
    };
    assert!(
        two.starts_with("2  normal loss") && two.ends_with("nimber 0"),
        "{two}"
    );
    assert!(
        three.starts_with("3  normal win") && three.contains("nimber 1  move to "),
        "{three}"
    );
}
