//! Tic-tac-toe on a cube of side n in d dimensions, where a line has n cells. `4^3` is Qubic.

mod forcing;
mod grid;
mod mirror;

use std::cell::RefCell;

use hashbrown::HashMap;

use self::forcing::Forcing;
use crate::mnk::{Board, Cells, Choice, Grid, MAX_CELLS, each, read_rows, write_rows};
use crate::typed::Typed;
use crate::{
    Aim, Ending, KeyError, ParseError, Play, SimpleBoard, SimpleLand, Terms, TooManyMoves,
};

/// A search comes back to a board many times, and sifting its moves is most of the work.
const REMEMBERED_BOARDS: usize = 14_000;

pub(crate) struct Cube(Board);

impl Cube {
    /// Without the moves that let the opponent force a win. One that begins a forced win is enough.
    fn sifted(&self, cells: Cells) -> Cells {
        let ([mine, theirs], mut forcing) = (self.0.sides(), Forcing::new(&self.0.grid));
        if let Some(win) = forcing.find([mine, theirs], Cells::MAX) {
            return win.first;
        }
        let mut latest = 0;
        let holds = |&cell: &Cells| {
            // Most moves lose to the same sequence as the one before.
            let after = [theirs, mine | cell];
            let loss = forcing
                .find(after, latest)
                .or_else(|| forcing.find(after, Cells::MAX));
            latest = loss.map_or(latest, |it| it.cells);
            loss.is_none()
        };
        each(cells).filter(holds).sum()
    }

    /// The cells that matter in a contest of normal play.
    fn contested(&self) -> Option<(Aim, Cells)> {
        match (self.0.terms?, self.0.choice()) {
            (
                Terms {
                    play: Play::Normal,
                    aim,
                },
                Choice::Marks {
                    cells: cells @ 1.., ..
                },
            ) => Some((aim, cells)),
            _ => None,
        }
    }
}

/// How many ways there are to make threats, and soon will be. The weights are found by trial on
/// Qubic. A threat that has been made is a way that is spent.
fn strength(grid: &Grid, [own, other]: [Cells; 2]) -> f32 {
    let open = grid.lines.iter().filter(|&line| line & other == 0);
    let worth = |line: &Cells| match (line & !own).count_ones() {
        1 => -1.5,
        2 => 0.75,
        3 => 0.25,
        _ => 0.0,
    };
    open.map(worth).sum()
}

impl SimpleLand for Cube {
    fn read(key: &[u8]) -> Result<Self, KeyError> {
        Board::read_on(grid::of, key).map(Self)
    }

    fn write(&self, key: &mut Vec<u8>) {
        self.0.write(key);
    }

    fn lives(&self) -> u32 {
        self.0.lives()
    }

    fn breadth(&self) -> f32 {
        if mirror::defeats(&self.0) {
            return 0.0;
        }
        let Some((aim, _)) = self.contested() else {
            return self.0.breadth();
        };
        let (grid, [mine, theirs]) = (&self.0.grid, self.0.sides());
        let lead = strength(grid, [mine, theirs]) - strength(grid, [theirs, mine]);
        match aim {
            Aim::Win => (8.0 + lead).exp2(),
            Aim::Draw => (16.0 + 2.0 * lead).exp2(),
        }
    }

    fn moves(&self) -> Result<Vec<u64>, TooManyMoves> {
        type Question = ([u8; 3], [Cells; 2], Cells);
        thread_local! {
            static SIFTED: RefCell<HashMap<Question, Cells>> = RefCell::default();
        }
        if mirror::defeats(&self.0) {
            return Ok(Vec::new());
        }
        let Some((_, cells)) = self.contested() else {
            return self.0.moves();
        };
        let sifted = SIFTED.with_borrow_mut(|known| {
            if known.len() >= REMEMBERED_BOARDS {
                known.clear();
            }
            let question = (self.0.grid.size, self.0.marks, cells);
            *known.entry(question).or_insert_with(|| self.sifted(cells))
        });
        Ok(each(sifted).collect())
    }

    fn play(&self, cell: u64, lands: &mut Vec<Self>) {
        lands.extend(self.0.after(cell).map(Self));
    }
}

/// The board as it was typed, not yet canonical.
fn read(text: &str) -> Result<Board, ParseError> {
    let typed = Typed(text);
    let (size, rows) = text
        .split_once(':')
        .map_or((text, None), |(size, rows)| (size, Some(rows)));
    let expected = "expected the side and the dimensions, as in `4^3`";
    let (side, dimensions) = size
        .split_once('^')
        .ok_or_else(|| typed.fault(text.trim_start(), expected))?;
    let side = typed.number(side, "the side", 2..=MAX_CELLS)?;
    let dimensions = typed.number(dimensions, "the number of dimensions", 1..=MAX_CELLS)?;
    let too_large = format!("a board has at most {MAX_CELLS} cells");
    let grid = grid::of([side as u8, dimensions as u8, 0])
        .ok_or_else(|| typed.fault(text.trim_start(), too_large))?;
    let shape = [side, grid.all.count_ones() as usize / side];
    let marks = rows.map_or(Ok([0; 2]), |rows| {
        read_rows(typed, rows, shape, &['/', '|'])
    })?;
    let board = Board {
        grid,
        marks,
        terms: None,
    };
    board.impossibility().map_or(
        Ok(board),
        |reason| Err(typed.impossible_board(rows, reason)),
    )
}

fn write(grid: &Grid, marks: [Cells; 2]) -> String {
    let [side, dimensions, _] = grid.size;
    format!(
        "{side}^{dimensions}{}",
        write_rows(grid, marks, [side; 2].map(u32::from))
    )
}

impl SimpleBoard for Cube {
    fn parse(text: &str) -> Result<Self, ParseError> {
        Ok(Self(read(text)?.canonical()))
    }

    fn text(&self) -> String {
        write(&self.0.grid, self.0.marks)
    }

    fn terms(&mut self) -> &mut Option<Terms> {
        &mut self.0.terms
    }

    fn turn(&self) -> usize {
        self.0.turn()
    }

    fn ending(&self) -> Option<Ending> {
        self.0.ending()
    }

    fn turned_like(&self, before: &str) -> Option<String> {
        let marks = self.0.marks_like(&read(before).ok()?)?;
        Some(write(&self.0.grid, marks))
    }
}
