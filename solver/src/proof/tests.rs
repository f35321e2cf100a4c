//! The walk of a large proof, with far too little memory for a small one.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, mpsc};
use std::thread;

use super::*;
use crate::STACK_SIZE;

/// It has no facts. It lends workers with tables of their own, which each make this many exchanges.
#[derive(Default)]
struct Lender {
    lives: parking_lot::Mutex<Vec<usize>>,
    exchanges: Arc<AtomicUsize>,
}

impl Backing for Lender {
    fn look_up(&self, _: &[Subject]) -> Result<Vec<CostedFact>, String> {
        Ok(Vec::new())
    }

    fn borrow_worker(&self) -> Option<Box<dyn BorrowedWorker>> {
        let (life, exchanges) = (self.lives.lock().pop()?, self.exchanges.clone());
        let ((requests, asked), (reply, replies)) = (mpsc::channel(), mpsc::channel());
        let help = move || {
            let solver = Solver::new(GameId::Sprouts, &Settings::default());
            let (store, stop) = (Lender::default(), AtomicBool::new(false));
            help_with_proof(solver, &store, &stop, asked.iter().take(life), |it| {
                exchanges.fetch_add(1, Relaxed);
                reply.send(it).unwrap();
            })
            .unwrap();
        };
        let thread = thread::Builder::new().stack_size(STACK_SIZE);
        thread.spawn(help).unwrap();
        Some(Box::new((requests, replies)))
    }
}

impl BorrowedWorker for (mpsc::Sender<Vec<u8>>, mpsc::Receiver<Vec<u8>>) {
    fn exchange(&mut self, request: Vec<u8>) -> Result<Vec<u8>, String> {
        self.0.send(request).map_err(|it| it.to_string())?;
        self.1.recv().map_err(|it| it.to_string())
    }
}

/// A spill that notes where it is first written.
#[derive(Default)]
struct WatchedSpill {
    file: Cursor<Vec<u8>>,
    first_write: Option<u64>,
}

impl Read for WatchedSpill {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.file.read(bytes)
    }
}

impl Seek for WatchedSpill {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.file.seek(place)
    }
}

impl Write for WatchedSpill {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.first_write.get_or_insert(self.file.position());
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes and checks the proof that a start is lost, from what `log` holds. Gives its number of
/// steps, and the spill.
fn prove(spots: usize, play: Play, log: &[u8], backing: &Lender) -> (usize, WatchedSpill) {
    let (game, position) = (GameId::Sprouts, format!("0*{spots}"));
    let settings = Settings {
        threads: 2,
        ..Settings::default()
    };
    let context = Context {
        solver: Solver::new(game, &settings),
        settings,
        play,
        backing,
        progress: &ProofProgress::default(),
        stop: &AtomicBool::new(false),
    };
    let answers = vec![Claim {
        position: game.rules().parse(&position).unwrap(),
        outcome: Outcome::Loss,
        nimber: None,
        winning_move: None,
    }];
    let claims = Claims {
        game,
        play,
        answers,
    };
    let (mut spill, mut text) = (WatchedSpill::default(), Vec::new());
    spill.file.get_mut().extend(log);
    let steps = write_within(&context, &claims, 10_000, Some(&mut spill), &mut text);
    let verdict = sprouts_checker::verify(&text[..], &Default::default(), |_| ()).unwrap();
    assert_eq!(verdict.answers[0].position, position);
    (steps.unwrap(), spill)
}

const LOST_STARTS: [(usize, Play); 2] = [(12, Play::Normal), (9, Play::Misere)];

/// Where the last whole record of `log` ends.
fn end_of_records(log: &[u8]) -> u64 {
    let next = |&start: &usize| {
        let length = u32::from_le_bytes(*log.get(start + 13..)?.first_chunk()?);
        Some(start + 17 + length as usize).filter(|&end| end <= log.len())
    };
    std::iter::successors(Some(0), next).last().unwrap() as u64
}

#[test]
fn a_walk_resumes_from_any_prefix_of_its_own_log() {
    let alone = &Lender::default();
    for (spots, play) in LOST_STARTS {
        let (steps, spill) = prove(spots, play, &[], alone);
        let whole = spill.file.into_inner();
        assert!(steps > 20, "{steps} steps in {play}");
        assert_eq!(prove(spots, play, &whole, alone).0, steps);

        assert!(end_of_records(&whole[..whole.len() / 2]) > 0);
        for tenths in [1, 5, 9] {
            let cut = &whole[..whole.len() * tenths / 10];
            let (_, spill) = prove(spots, play, cut, alone);
            assert_eq!(spill.first_write, Some(end_of_records(cut)));
        }
        assert_eq!(prove(7, play, &whole, alone).1.first_write, Some(0));
    }
}

#[test]
fn workers_make_the_steps_and_any_of_them_may_fail() {
    for (spots, play) in LOST_STARTS {
        for lives in [vec![usize::MAX, 3, usize::MAX], vec![4, 1, 6]] {
            let lender = Lender {
                lives: lives.into(),
                ..Lender::default()
            };
            prove(spots, play, &[], &lender);
            assert!(lender.exchanges.load(Relaxed) >= 11, "{play}");
        }
    }
}
