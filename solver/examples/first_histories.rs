//! Makes the histories of moves that a thread starts with, and writes them into the given folder.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::{env, fs, thread};

use sprouts_games::{GameId, MoveHistory, Node, Play};
use sprouts_solver::{STACK_SIZE, Settings, Solver};

type Failure = Box<dyn Error + Send + Sync>;

fn write_history(play: Play, starts: &str, file: &Path) -> Result<(), Failure> {
    let mut searcher = Solver::new(GameId::Sprouts, &Settings::default()).searcher();
    *searcher.history_mut(play) = MoveHistory::default();
    for target in GameId::Sprouts.rules().targets(starts)? {
        let start = Node::plain(target.position, play);
        searcher.search(&start, u64::MAX, &AtomicBool::new(false))?;
    }
    Ok(fs::write(file, searcher.history_mut(play).to_bytes())?)
}

fn main() -> Result<(), Failure> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("give a folder")?);
    let writing = thread::Builder::new()
        .stack_size(STACK_SIZE)
        .spawn(move || {
            write_history(Play::Normal, "2..33", &folder.join("normal.history"))?;
            write_history(Play::Misere, "2..17", &folder.join("misere.history"))
        })?;
    writing.join().map_err(|_| "the search has panicked")?
}
