//! Reading text that is known to be well formed, and writing it.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{Boundary, Plain, Region, Spot, outward_letters};

/// A letter's land, its boundary if it is lower-case, and its number from 1.
type Scoped = (usize, Option<usize>, usize);

impl Plain {
    /// The position as it is spelled, not reduced.
    pub(crate) fn parse(text: &str) -> Self {
        let mut names = BTreeMap::new();
        let mut regions = Vec::new();
        let mut boundaries = 0;
        let lands = text.trim_end_matches('!').split_terminator('+');
        for (land, text) in lands.enumerate() {
            for text in text.split('|') {
                let mut region = Region::new();
                for text in text.split('.') {
                    boundaries += 1;
                    match text.strip_prefix("0*") {
                        Some(count) => {
                            region.extend(vec![vec![Spot::Zero]; count.parse().unwrap()]);
                        }
                        None => region.push(read_boundary(text, land, boundaries, &mut names)),
                    }
                }
                regions.push(region);
            }
        }
        Self(regions)
    }

    /// Names letters in the order in which they are met.
    pub(crate) fn text(&self) -> String {
        self.write(&mut |_| {})
    }

    /// Another spelling, with its letters named at random.
    pub(crate) fn scrambled_text(&self, rng: &mut Rng) -> String {
        self.scrambled(rng).write(&mut |names| rng.shuffle(names))
    }

    fn write(&self, rename: &mut dyn FnMut(&mut [usize])) -> String {
        let mut lands = Vec::new();
        for land in self.lands() {
            let mut upper = distinct(land.0.iter().flat_map(outward_letters));
            rename(&mut upper);
            let regions = land.0.iter().map(|region| {
                let boundaries = region.iter().map(|it| write_boundary(it, &upper, rename));
                boundaries.collect::<Vec<_>>().join(".")
            });
            lands.push(regions.collect::<Vec<_>>().join("|"));
        }
        lands.join("+") + "!"
    }
}

fn read_boundary(
    text: &str,
    land: usize,
    boundary: usize,
    names: &mut BTreeMap<Scoped, usize>,
) -> Boundary {
    let mut spots = Boundary::new();
    let mut chars = text.chars();
    while let Some(char) = chars.next() {
        let mut letter = |boundary, number| {
            let next = names.len();
            Spot::Letter(*names.entry((land, boundary, number)).or_insert(next))
        };
        spots.push(match char {
            '0' => Spot::Zero,
            '1' => Spot::One,
            '2' => Spot::Two,
            'a'..='l' => letter(Some(boundary), char as usize - 'a' as usize + 1),
            'A'..='Y' => letter(None, char as usize - 'A' as usize + 1),
            'm' | 'Z' | 'n' => {
                let number: String = chars.by_ref().skip(1).take_while(|&c| c != ')').collect();
                letter((char == 'm').then_some(boundary), number.parse().unwrap())
            }
            _ => panic!("{char:?} in {text:?}"),
        });
    }
    spots
}

fn write_boundary(
    boundary: &Boundary,
    upper: &[usize],
    rename: &mut dyn FnMut(&mut [usize]),
) -> String {
    let mut lower = distinct(boundary.iter().filter_map(|spot| match spot {
        Spot::Letter(name) if !upper.contains(name) => Some(*name),
        _ => None,
    }));
    rename(&mut lower);
    let letter = |name: &usize, names: &[usize], alphabet: &str, numbered: char| {
        let index = names.iter().position(|other| other == name)?;
        Some(if names.len() <= alphabet.len() {
            alphabet[index..=index].to_owned()
        } else {
            format!("{numbered}({})", index + 1)
        })
    };
    let spots = boundary.iter().map(|spot| match spot {
        Spot::Zero => "0".to_owned(),
        Spot::One => "1".to_owned(),
        Spot::Two => "2".to_owned(),
        Spot::Letter(name) => letter(name, &lower, "abcdefghijkl", 'm')
            .or_else(|| letter(name, upper, "ABCDEFGHIJKLMNOPQRSTUVWXY", 'Z'))
            .unwrap(),
    });
    spots.collect()
}

fn distinct(names: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut distinct = Vec::new();
    for name in names {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    distinct
}
