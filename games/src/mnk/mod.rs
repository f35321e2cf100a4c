//! Tic-tac-toe on any board: X and O take turns to mark a cell, until one has k in a row. Cubes
//! and the wild game use these boards too.

mod board;
mod contest;
mod grid;
mod notation;

pub(crate) use self::board::Board;
pub(crate) use self::contest::Choice;
pub(crate) use self::grid::{Cells, Grid, MAX_CELLS, each, rectangle};
pub(crate) use self::notation::{read, read_rows, write_rows};
use crate::{Ending, ParseError, SimpleBoard, Terms};

impl SimpleBoard for Board {
    fn parse(text: &str) -> Result<Self, ParseError> {
        read(text, Self::impossibility).map(Self::canonical)
    }

    fn text(&self) -> String {
        notation::write(&self.grid, self.marks)
    }

    fn terms(&mut self) -> &mut Option<Terms> {
        &mut self.terms
    }

    fn turn(&self) -> usize {
        ((self.marks[0] | self.marks[1]).count_ones() % 2) as usize
    }

    fn ending(&self) -> Option<Ending> {
        match self.marks.map(|cells| self.grid.has_line(cells)) {
            [true, _] => Some(Ending::LineOfX),
            [_, true] => Some(Ending::LineOfO),
            _ => (self.empty() == 0).then_some(Ending::Draw),
        }
    }

    fn turned_like(&self, before: &str) -> Option<String> {
        let marks = self.marks_like(&read(before, Self::impossibility).ok()?)?;
        Some(notation::write(&self.grid, marks))
    }
}
