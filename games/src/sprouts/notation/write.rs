//! Regions to text.

use hashbrown::HashMap;

use super::super::region::{ONE, Region, Spot, TWO, boundaries};
use super::{LOWER_LETTERS, UPPER_LETTERS};

enum Piece {
    Text(String),
    Lower(usize),
    Upper(usize),
}

fn number_of(letter: Spot, names: &mut HashMap<Spot, usize>) -> usize {
    let next = names.len();
    *names.entry(letter).or_insert(next)
}

fn add_land(land: &[Region], pieces: &mut Vec<Piece>) {
    let text = |text: &str| Piece::Text(text.into());
    let mut upper = HashMap::new();
    for (index, region) in land.iter().enumerate() {
        pieces.extend((index > 0).then(|| text("|")));
        match region.zeros {
            0 => {}
            1 => pieces.push(text("0")),
            zeros => pieces.push(text(&format!("0*{zeros}"))),
        }
        for (index, boundary) in boundaries(&region.spots).enumerate() {
            pieces.extend((index > 0 || region.zeros > 0).then(|| text(".")));
            let mut lower = HashMap::new();
            pieces.extend(boundary.iter().map(|&spot| match spot {
                ONE => text("1"),
                TWO => text("2"),
                _ if boundary.iter().filter(|&&other| other == spot).count() == 2 => {
                    Piece::Lower(number_of(spot, &mut lower))
                }
                _ => Piece::Upper(number_of(spot, &mut upper)),
            }));
        }
    }
}

pub(in super::super) fn write(lands: &[Vec<Region>]) -> String {
    let mut pieces = Vec::new();
    for (index, land) in lands.iter().enumerate() {
        pieces.extend((index > 0).then(|| Piece::Text("+".into())));
        add_land(land, &mut pieces);
    }
    let lower_run_out = pieces
        .iter()
        .any(|p| matches!(p, Piece::Lower(LOWER_LETTERS..)));
    let upper_run_out = pieces
        .iter()
        .any(|p| matches!(p, Piece::Upper(UPPER_LETTERS..)));
    let mut text = String::new();
    for piece in pieces {
        match piece {
            Piece::Text(piece) => text += &piece,
            Piece::Lower(index) if lower_run_out => text += &format!("m({})", index + 1),
            Piece::Upper(index) if upper_run_out => text += &format!("Z({})", index + 1),
            Piece::Lower(index) => text.push(char::from(b'a' + index as u8)),
            Piece::Upper(index) => text.push(char::from(b'A' + index as u8)),
        }
    }
    // Otherwise it would read as a number of spots, or as nothing.
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        text.push('!');
    }
    text
}
