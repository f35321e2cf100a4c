//! An import whose process, client or coordinator goes away.

use std::io::{self, Write};

use nix::sys::signal::Signal;

use super::{contents, in_both_places};
use crate::process::{Process, count};
use crate::sandbox::Sandbox;

const PROGRESS: &str = "--progress-every 1ms --log-format json";
const ROWS: u64 = 200 * 201 / 2;

fn made_up_rows() -> String {
    let sides = (1..=200).flat_map(|more| (1..=more).map(move |fewer| (more, fewer)));
    sides
        .map(|(more, fewer)| format!("0*{more}.AB|0*{fewer}.AB 1\n"))
        .collect()
}

fn wait_until_some(import: &mut Process, what: &str) {
    import.log_line(|line| {
        let status = line["status"].as_str().unwrap_or_default();
        status.ends_with(what) && !status.starts_with('0')
    });
}

/// An import that has taken many rows from a pipe, which stays open.
fn import_midway(sandbox: &Sandbox, place: &str) -> (Process, io::PipeWriter) {
    let (rows, mut pipe) = io::pipe().unwrap();
    let mut command = sandbox.command(&format!("store import - {place} {PROGRESS}"));
    let mut import = Process::spawn(command.stdin(rows));
    drop(command);
    pipe.write_all(made_up_rows().as_bytes()).unwrap();
    wait_until_some(&mut import, "rows read");
    (import, pipe)
}

#[test]
fn a_signal_while_rows_are_read_stores_none() {
    in_both_places(|sandbox, place| {
        for (signal, code) in [(Signal::SIGKILL, None), (Signal::SIGINT, Some(130))] {
            let (import, _pipe) = import_midway(sandbox, place);
            assert_eq!(import.end_with(signal).code, code);
            assert_eq!(contents(sandbox, place)["facts"], 0);
        }
        sandbox.write("other.spr", "0.AB|0.AB 0");
        assert_eq!(
            sandbox.line(&format!("store import other.spr {place}"))["new"],
            1
        );
    });
}

#[test]
fn a_kill_while_rows_are_written_stores_all_or_none() {
    let sandbox = Sandbox::new();
    sandbox.write("rows.spr", made_up_rows());
    let mut import = sandbox.start(&format!("store import rows.spr {PROGRESS}"));
    wait_until_some(&mut import, "rows written");
    drop(import);

    let stored = count(&contents(&sandbox, ""), "facts");
    assert!(stored == 0 || stored == ROWS, "{stored}");
    assert_eq!(sandbox.line("store import rows.spr")["new"], ROWS - stored);
    assert_eq!(sandbox.line("store export again.spr")["rows"], ROWS);
}

#[test]
fn a_coordinator_that_stops_fails_the_import() {
    let sandbox = Sandbox::new();
    let server = sandbox.coordinator("");
    let (import, pipe) = import_midway(&sandbox, &format!("--server {}", server.address));
    server.process.end_with(Signal::SIGTERM).exits(0);
    drop(pipe);
    import.finish().exits(1).says("the coordinator");
    assert_eq!(contents(&sandbox, "--store store")["facts"], 0);
}
