//! Making other people's text safe and short enough to show.

use std::path::Path;

const QUOTED_CHARS: usize = 60;
const PATH_CHARS: usize = 300;
const CHARS_AROUND_FAULT: usize = 30;

/// `text` with control, invisible and direction-changing characters written as escapes.
pub(crate) fn escaped(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            ' '..='~' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// The start of `text`, escaped.
pub(crate) fn shortened(text: &str) -> String {
    cut(text, QUOTED_CHARS)
}

pub(crate) fn path(path: &Path) -> String {
    cut(&path.to_string_lossy(), PATH_CHARS)
}

/// The first `chars` characters of `text`, escaped.
pub(crate) fn cut(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => escaped(&text[..end]) + "...",
        None => escaped(text),
    }
}

/// Two lines: the part of `text` around `column`, counted from 1, and a caret under it.
pub(crate) fn pointing_at(text: &str, column: usize) -> String {
    let fault = column.saturating_sub(1);
    let first = fault.saturating_sub(CHARS_AROUND_FAULT);
    // In ASCII every character is one cell wide, so the caret lines up.
    let ascii = |skip, take| -> String {
        let part = text.chars().skip(skip).take(take);
        part.flat_map(|character| match character {
            ' '..='~' => vec![character],
            _ => character.escape_default().collect(),
        })
        .collect()
    };
    let dots = |is_cut| if is_cut { "..." } else { "" };
    let before = dots(first > 0).to_owned() + &ascii(first, fault - first);
    let after = ascii(fault, CHARS_AROUND_FAULT)
        + dots(text.chars().nth(fault + CHARS_AROUND_FAULT).is_some());
    format!("  {before}{after}\n  {}^", " ".repeat(before.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_follows_escapes_and_cuts() {
        assert_eq!(pointing_at("0*", 3), "  0*\n    ^");
        assert_eq!(pointing_at("\x1bx", 2), "  \\u{1b}x\n        ^");
        let long = format!("{0}?{0}", "0".repeat(1000));
        let (before, after) = ("0".repeat(30), "0".repeat(29));
        let expected = format!("  ...{before}?{after}...\n{}^", " ".repeat(35));
        assert_eq!(pointing_at(&long, 1001), expected);
    }

    #[test]
    fn escaping_keeps_letters_and_disarms_controls() {
        assert_eq!(
            escaped("misère \x1b[2J\u{202e}\n"),
            "misère \\u{1b}[2J\\u{202e}\\n"
        );
        assert_eq!(shortened(&"é".repeat(61)), "é".repeat(60) + "...");
    }
}
