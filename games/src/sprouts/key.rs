//! The bytes of a land's key. Any change here, or to the canonical order, is a new `KEY_VERSION`.
//!
//! A key is the number of regions; then each region's code and its number of untouched spots;
//! then, for each port not yet paired, how many ports later its partner comes.

use super::MAX_LIVES;
use super::board::Board;
use super::canon::Canon;
use super::region::{FIRST_LETTER, Region, Spot, code_length, spell, token, tokens};
use super::shapes::Shapes;
use crate::codec::{Reader, put_number};
use crate::{KeyError, Land, Position};

const UNPAIRED: u16 = u16::MAX;

/// Above the letter of any port.
const FIRST_PAIR: Spot = FIRST_LETTER + 2 * MAX_LIVES as Spot;

/// The land that `canon` has just ordered.
pub(super) fn write(shapes: &Shapes, board: &Board, canon: &Canon, key: &mut Vec<u8>) -> Land {
    key.clear();
    put_number(key, canon.region_count.into());
    for place in 0..canon.region_count {
        let region = &board.regions[usize::from(canon.regions[place])];
        key.extend(shapes.code(region.shape));
        put_number(key, region.zeros.into());
    }
    for number in 0..canon.port_count {
        let partner = canon.number[board.partner[canon.ports[number]]];
        if partner > number {
            put_number(key, (partner - number).into());
        }
    }
    Land(key[..].into())
}

fn read_region<'a>(reader: &mut Reader<'a>) -> Result<(&'a [u8], u16), KeyError> {
    let length = code_length(reader.0).ok_or(KeyError("a region does not end"))?;
    Ok((reader.take(length)?, reader.small_number()?))
}

/// Sets `board` to `land`.
pub(super) fn load(land: &Land, shapes: &mut Shapes, board: &mut Board) {
    let loaded = Reader::whole(land.key(), |reader| {
        board.clear();
        for _ in 0..reader.number()? {
            let (code, zeros) = read_region(reader)?;
            let shape = shapes.of_code(code);
            board.push(shapes, shape, zeros);
        }
        (0..board.port_count).for_each(|port| board.partner[port] = UNPAIRED);
        for port in 0..board.port_count {
            if board.partner[port] == UNPAIRED {
                board.connect(port, port + reader.small_number()?);
            }
        }
        Ok(())
    });
    loaded.expect("a land holds a checked key");
}

/// Accepts exactly the keys that `position_of` makes.
pub(super) fn check(key: &[u8], position_of: fn(&[Region]) -> Position) -> Result<(), KeyError> {
    match position_of(&read(key)?).lands() {
        [land] if land.key() == key => Ok(()),
        _ => Err(KeyError("the land is not in canonical form")),
    }
}

/// Spells out a key that may be anything. It need not be canonical.
pub(super) fn read(key: &[u8]) -> Result<Vec<Region>, KeyError> {
    read_within(key, MAX_LIVES)
}

pub(super) fn read_within(key: &[u8], most_lives: usize) -> Result<Vec<Region>, KeyError> {
    Reader::whole(key, |reader| {
        let mut regions = Vec::new();
        let mut owners = Vec::new();
        let mut half_lives = 0;
        for index in 0..reader.number()? {
            let (code, zeros) = read_region(reader)?;
            let first_port = FIRST_LETTER + owners.len() as Spot;
            half_lives += 6 * usize::from(zeros);
            for token in tokens(code).map(|token| token & !token::LAST) {
                owners.extend((token == token::PORT).then_some(index));
                half_lives += match token {
                    token::ONE => 4,
                    token::TWO => 2,
                    _ => 1,
                };
            }
            if half_lives.div_ceil(2) > most_lives || index >= MAX_LIVES {
                return Err(KeyError("the land is too large"));
            }
            let spots = spell(code, first_port, FIRST_PAIR)?;
            regions.push(Region { zeros, spots });
        }

        let mut letters = vec![None; owners.len()];
        for port in 0..owners.len() {
            if letters[port].is_none() {
                let partner = port + reader.number()?;
                if letters.get(partner) != Some(&None) || owners[partner] == owners[port] {
                    return Err(KeyError("a spot is not seen from exactly two regions"));
                }
                letters[port] = Some(FIRST_LETTER + port as Spot);
                letters[partner] = letters[port];
            }
        }
        for spot in regions.iter_mut().flat_map(|region| &mut region.spots) {
            let port = spot.checked_sub(FIRST_LETTER).map(usize::from);
            if let Some(&Some(letter)) = port.and_then(|port| letters.get(port)) {
                *spot = letter;
            }
        }
        Ok(regions)
    })
}
