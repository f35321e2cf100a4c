//! A region spelled out spot by spot, and the packed code of its boundaries.

use crate::KeyError;

/// One entry of a spelling: [`END`], [`ONE`], [`TWO`], or a letter from [`FIRST_LETTER`] up.
///
/// A letter seen twice in a region is lower case. One seen once is a port.
pub(super) type Spot = u16;

/// Closes a boundary.
pub(super) const END: Spot = 0;
pub(super) const ONE: Spot = 1;
pub(super) const TWO: Spot = 2;
pub(super) const FIRST_LETTER: Spot = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Region {
    /// Untouched spots.
    pub(super) zeros: u16,
    /// The other boundaries, each closed by [`END`].
    pub(super) spots: Vec<Spot>,
}

pub(super) fn boundaries(spots: &[Spot]) -> impl Iterator<Item = &[Spot]> + Clone {
    spots.split(|&spot| spot == END).filter(|b| !b.is_empty())
}

/// A code has four bits for each sighting, and stops at the first byte whose low half is zero.
/// Lower-case pairs nest, so brackets name them.
pub(super) mod token {
    pub(in super::super) const ONE: u8 = 1;
    pub(in super::super) const TWO: u8 = 2;
    pub(in super::super) const PORT: u8 = 3;
    pub(in super::super) const OPEN: u8 = 4;
    pub(in super::super) const CLOSE: u8 = 5;
    /// Added to the last token of a boundary.
    pub(in super::super) const LAST: u8 = 8;
}

/// The length of the code at the start of `bytes`.
pub(super) fn code_length(bytes: &[u8]) -> Option<usize> {
    Some(bytes.iter().position(|byte| byte & 15 == 0)? + 1)
}

pub(super) fn tokens(code: &[u8]) -> impl Iterator<Item = u8> {
    let halves = code.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    halves.take_while(|&token| token != 0)
}

/// Spells `code` out. Ports get the letters from `first_port` up, and pairs from `first_pair` up.
pub(super) fn spell(
    code: &[u8],
    first_port: Spot,
    first_pair: Spot,
) -> Result<Vec<Spot>, KeyError> {
    let unbalanced = KeyError("a boundary's pairs do not close");
    let (mut ports, mut pairs) = (first_port.., first_pair..);
    let mut spots = Vec::with_capacity(3 * code.len());
    let mut open = Vec::new();
    for token in tokens(code) {
        spots.extend(match token & !token::LAST {
            token::ONE => Some(ONE),
            token::TWO => Some(TWO),
            token::PORT => ports.next(),
            token::OPEN => pairs.next().inspect(|&letter| open.push(letter)),
            token::CLOSE => Some(open.pop().ok_or(unbalanced)?),
            _ => return Err(KeyError("unknown kind of spot")),
        });
        if token & token::LAST != 0 {
            if !open.is_empty() {
                return Err(unbalanced);
            }
            spots.push(END);
        }
    }
    match spots.last() {
        None | Some(&END) => Ok(spots),
        Some(_) => Err(KeyError("a boundary does not end")),
    }
}
