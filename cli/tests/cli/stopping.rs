//! Long searches: their progress, their bounds, and the ways to end them.

use std::fs;
use std::process::Stdio;

use nix::sys::signal::Signal;

use crate::ENDLESS;
use crate::process::{Process, column, count};
use crate::sandbox::Sandbox;

const WITH_PROGRESS: &str = "--json --log-format json --progress-every 100ms";

#[test]
fn a_signal_keeps_what_was_proved() {
    for (signal, code) in [(Signal::SIGINT, 130), (Signal::SIGTERM, 143)] {
        let sandbox = Sandbox::new();
        let mut solve = sandbox.start(&format!("solve {ENDLESS} {WITH_PROGRESS}"));
        let progress = solve.log_line(|line| line["facts"].as_u64() > Some(0));
        for field in [
            "win_estimate",
            "loss_estimate",
            "root_moves",
            "root_moves_settled",
            "children_per_second",
            "workers",
        ] {
            assert!(progress[field].is_number(), "no {field} in {progress}");
        }
        assert_eq!(
            solve.end_with(signal).exits(code).line()["outcome"],
            "unknown"
        );
        assert!(count(&sandbox.line("store stats"), "facts") >= count(&progress, "facts"));
    }
}

#[test]
fn a_timeout_prints_every_target_and_keeps_what_was_proved() {
    let sandbox = Sandbox::new();
    sandbox.line("solve 3");
    let before = count(&sandbox.line("store stats"), "facts");
    let answers = sandbox
        .run(&format!("solve {ENDLESS} 3 --timeout 5s --json"))
        .exits(3)
        .lines();
    assert_eq!(column(&answers, "outcome"), ["unknown", "win"]);
    assert!(count(&sandbox.line("store stats"), "facts") > before);
    // The job that timed out does not hold up the next question.
    assert_eq!(sandbox.line("solve 6 --threads 1")["outcome"], "loss");
}

#[test]
fn a_timeout_covers_waiting_for_input() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("solve --file - --timeout 100ms");
    Process::spawn(command.stdin(Stdio::piped()))
        .finish()
        .exits(3);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command("solve 2..9 --no-store --log-level debug");
    command.stdout(writer.try_clone().unwrap()).stderr(writer);
    assert_eq!(command.status().unwrap().code(), Some(0));
    assert!(sandbox.is_empty());
}

#[test]
fn the_largest_start_is_searched_until_the_timeout() {
    let ended = Sandbox::new().run("solve 200 --no-store --timeout 2s --json");
    assert_eq!(ended.exits(3).line()["position"], "0*200");
}

#[test]
fn a_region_with_too_many_moves_is_refused_or_times_out() {
    let boundaries = Vec::from_iter(
        (1..=4).flat_map(|ones| (1..=8).map(move |twos| "1".repeat(ones) + &"2".repeat(twos))),
    );
    let command = format!(
        "solve {} --no-store --memory 128MB --timeout 5s --json",
        boundaries.join(".")
    );
    let ended = Sandbox::new().run(&command);
    assert!(matches!(ended.code, Some(1 | 3)), "{}", ended.stderr);
    assert_eq!(ended.line()["outcome"], "unknown");
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_search_stays_within_its_memory() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("--threads 2 --memory 96MB");
    server.line("submit 45");
    server.status_when(|status| count(status, "children") > 4_000_000);
    let status = fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    let bytes = |field: &str| {
        let mut lines = status.lines();
        let size = lines.find_map(|line| line.strip_prefix(field)).unwrap();
        1024 * size.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    // A debug build has far more pages of code than the setting allows for.
    let peak = bytes("VmHWM:") - bytes("RssFile:");
    assert!(peak <= 96_000_000, "the peak was {peak}");
}

/// The answer may come before its worker has joined, or just as it does.
#[test]
fn a_stored_answer_comes_with_no_warning() {
    let sandbox = Sandbox::new();
    for _ in 0..20 {
        assert_eq!(sandbox.run("solve 3").exits(0).stderr, "");
    }
}

#[test]
fn a_coordinator_that_stops_has_lost_no_worker() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    let _workers = ["a", "b", "c"].map(|name| server.worker(name, 1));
    let log = server.process.end_with(Signal::SIGTERM).exits(0).stderr;
    assert!(!log.contains("lost a worker"), "{log}");
}

#[test]
fn a_stop_prints_the_answers_of_later_targets_from_every_page_of_jobs() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    let sums = (1..=1_200).map(|sum| format!("{}+{}+{}\n", 1 + sum % 40, 41 + sum / 40, 100));
    sandbox.write("sums", String::from_iter(sums) + "2\n2\n");
    let solve = server.start("solve --game nim --file sums --json");
    server.status_when(|status| status["open_jobs"] == 1_201);
    for job in [2, 1_201] {
        server.line(&format!("cancel {job}"));
    }
    server.line("submit --game nim 2 --priority 1");
    let worker = server.worker("worker", 1);
    server.line("watch 1201");
    drop(worker);
    let outcomes = column(&solve.end_with(Signal::SIGINT).lines(), "outcome");
    assert_eq!(outcomes[1], "unknown");
    assert_eq!(outcomes[1_200..], ["win", "win"]);
}

#[test]
fn a_list_that_does_not_fit_is_refused_with_the_memory_that_it_needs() {
    let sandbox = Sandbox::new();
    sandbox.write("sums", "1+2+3+4+5+6+7\n".repeat(30_000));
    let solve = |memory| format!("solve --game nim --file sums --no-store --memory {memory}");
    let refusal = sandbox.run(&solve("64MB")).exits(2).stderr;
    let (_, rest) = refusal.split_once("need --memory ").unwrap();
    let (needed, _) = rest.split_once(';').unwrap();
    let answers = sandbox.run(&solve(needed)).exits(0).stdout;
    assert_eq!(answers.lines().count(), 30_000);
}
