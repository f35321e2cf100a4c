//! What users ask about: a number of spots, a range of them, or a position.

use super::region::Region;
use super::{MAX_SPOTS, notation, position_of};
use crate::{ParseError, Target};

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn read(text: &str) -> Result<Vec<Target>, ParseError> {
    let typed = text.trim();
    // `part` is a slice of `text`, so its address tells its column.
    let fault = |part: &str, reason: String| ParseError {
        column: text[..part.as_ptr().addr() - text.as_ptr().addr()]
            .chars()
            .count()
            + 1,
        reason,
    };
    let spots = |digits: &str| {
        let spots = digits.parse().ok().filter(|&spots| spots <= MAX_SPOTS);
        spots.ok_or_else(|| {
            let hint = "to ask about a position that is all digits, end it with `!`";
            fault(
                digits,
                format!("a start has at most {MAX_SPOTS} spots; {hint}"),
            )
        })
    };
    let start = |spots: usize, typed: String| Target {
        typed,
        position: position_of(&[Region {
            zeros: spots as u16,
            spots: Vec::new(),
        }]),
    };

    if is_number(typed) {
        return Ok(vec![start(spots(typed)?, typed.into())]);
    }
    let ends = ["..", "-", "–"]
        .iter()
        .find_map(|dash| typed.split_once(dash));
    match ends.map(|(first, last)| (first.trim(), last.trim())) {
        Some((first, last)) if is_number(first) && is_number(last) => {
            let (from, to) = (spots(first)?, spots(last)?);
            if to < from {
                let reason = format!("the range runs backwards; write {to}..{from}");
                return Err(fault(last, reason));
            }
            Ok((from..=to).map(|n| start(n, n.to_string())).collect())
        }
        _ => Ok(vec![Target {
            typed: typed.into(),
            position: position_of(&notation::read(text)?),
        }]),
    }
}
