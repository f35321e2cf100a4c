//! A board as text: `3,3,3` while it is empty, and then `3,3,3:X../.O./...`.

use super::board::Board;
use super::grid::{Cells, Grid, MAX_CELLS, rectangle};
use crate::ParseError;
use crate::typed::Typed;

const SIZES: [&str; 3] = ["the width", "the height", "the number in a row"];

/// The board as it was typed, not yet canonical.
pub(crate) fn read(
    text: &str,
    impossibility: fn(&Board) -> Option<&'static str>,
) -> Result<Board, ParseError> {
    let typed = Typed(text);
    let (sizes, rows) = match text.split_once(':') {
        Some((sizes, rows)) => (sizes, Some(rows)),
        None => (text, None),
    };
    let Ok(parts) = <[&str; 3]>::try_from(sizes.splitn(4, ',').collect::<Vec<_>>()) else {
        let reason = "expected the width, the height and the number in a row, as in `3,3,3`";
        return Err(typed.fault(text.trim_start(), reason));
    };
    let mut size = [0; 3];
    for ((number, part), what) in size.iter_mut().zip(parts).zip(SIZES) {
        *number = typed.number(part, what, 1..=MAX_CELLS)? as u8;
    }
    let too_large = format!("a board has at most {MAX_CELLS} cells");
    let grid = rectangle(size).ok_or_else(|| typed.fault(text.trim_start(), too_large))?;
    let marks = rows.map_or(Ok([0; 2]), |rows| {
        read_rows(typed, rows, [size[0], size[1]].map(usize::from), &['/'])
    })?;
    let terms = None;
    let board = Board { grid, marks, terms };
    impossibility(&board).map_or(
        Ok(board),
        |reason| Err(typed.impossible_board(rows, reason)),
    )
}

pub(crate) fn read_rows(
    typed: Typed<'_>,
    rows: &str,
    [width, height]: [usize; 2],
    separators: &[char],
) -> Result<[Cells; 2], ParseError> {
    let mut marks = [0; 2];
    let found = rows.split(separators).count();
    if found != height {
        let reason = format!("the board has {height} rows, but `/` separates {found} rows");
        return Err(typed.fault(rows.trim_start(), reason));
    }
    for (y, row) in rows.split(separators).enumerate() {
        let mut players = Vec::new();
        for (at, mark) in row.char_indices().filter(|it| !it.1.is_whitespace()) {
            players.push(match mark {
                'X' | 'x' => Some(0),
                'O' | 'o' => Some(1),
                '.' | '-' | '_' => None,
                _ => return Err(typed.unexpected(&row[at..], "the letter X or O, or `.`")),
            });
        }
        if players.len() != width {
            let (number, found) = (y + 1, players.len());
            let reason = format!("the width is {width}, but row {number} has {found} cells");
            return Err(typed.fault(row.trim_start(), reason));
        }
        for (x, player) in players.into_iter().enumerate() {
            if let Some(player) = player {
                marks[player] |= 1 << (y * width + x);
            }
        }
    }
    Ok(marks)
}

pub(super) fn write(grid: &Grid, marks: [Cells; 2]) -> String {
    let [width, height, length] = grid.size;
    let marks = write_rows(grid, marks, [width, height].map(u32::from));
    format!("{width},{height},{length}{marks}")
}

/// Nothing for an empty board. After each `height` rows comes another layer.
pub(crate) fn write_rows(grid: &Grid, marks: [Cells; 2], [width, height]: [u32; 2]) -> String {
    let mut text = String::new();
    for cell in (0..grid.all.count_ones()).filter(|_| marks != [0; 2]) {
        text.extend(match cell {
            0 => Some(':'),
            _ if cell % (width * height) == 0 => Some('|'),
            _ => (cell % width == 0).then_some('/'),
        });
        text.push(match marks.map(|cells| cells >> cell & 1) {
            [1, _] => 'X',
            [_, 1] => 'O',
            _ => '.',
        });
    }
    text
}
