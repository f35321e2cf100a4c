//! Regions to text.

use super::super::region::{ONE, Region, Spot, TWO, boundaries};
use super::{LOWER_LETTERS, UPPER_LETTERS};

#[derive(Clone, Copy)]
enum Piece {
    Mark(char),
    Zeros(u16),
    Lower(usize),
    Upper(usize),
}

/// Letters are numbered from 0, as they are first seen.
fn number_of(letter: Spot, seen: &mut Vec<Spot>) -> usize {
    seen.iter()
        .rposition(|&it| it == letter)
        .unwrap_or_else(|| {
            seen.push(letter);
            seen.len() - 1
        })
}

fn add_land(land: &[Region], pieces: &mut Vec<Piece>) {
    let (mut upper, mut lower) = (Vec::with_capacity(UPPER_LETTERS), Vec::new());
    for (index, region) in land.iter().enumerate() {
        pieces.extend((index > 0).then_some(Piece::Mark('|')));
        match region.zeros {
            0 => {}
            1 => pieces.push(Piece::Mark('0')),
            zeros => pieces.push(Piece::Zeros(zeros)),
        }
        for (index, boundary) in boundaries(&region.spots).enumerate() {
            pieces.extend((index > 0 || region.zeros > 0).then_some(Piece::Mark('.')));
            lower.clear();
            pieces.extend(boundary.iter().map(|&spot| match spot {
                ONE => Piece::Mark('1'),
                TWO => Piece::Mark('2'),
                _ if boundary.iter().filter(|&&other| other == spot).count() == 2 => {
                    Piece::Lower(number_of(spot, &mut lower))
                }
                _ => Piece::Upper(number_of(spot, &mut upper)),
            }));
        }
    }
}

pub(in super::super) fn write(lands: &[Vec<Region>]) -> String {
    let most_pieces = lands.iter().flatten().map(|region| region.spots.len() + 2);
    let mut pieces = Vec::with_capacity(most_pieces.sum());
    for (index, land) in lands.iter().enumerate() {
        pieces.extend((index > 0).then_some(Piece::Mark('+')));
        add_land(land, &mut pieces);
    }
    let lower_run_out = pieces
        .iter()
        .any(|p| matches!(p, Piece::Lower(LOWER_LETTERS..)));
    let upper_run_out = pieces
        .iter()
        .any(|p| matches!(p, Piece::Upper(UPPER_LETTERS..)));
    let mut text = String::with_capacity(2 * pieces.len());
    for piece in pieces {
        match piece {
            Piece::Mark(mark) => text.push(mark),
            Piece::Zeros(zeros) => text.extend(["0*", &zeros.to_string()]),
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
