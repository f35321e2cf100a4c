//! A move as a proof writes it: by the places of spots in its land's text, where `0*n` is one.

use super::board::Placed;
use super::region::{END, Spot, tokens};
use super::shape_moves::{Class, Line, ON_ZERO, ShapeMove, classes};
use super::shapes::Shapes;

/// `regions` are those of the land, up to the one with the move.
pub(super) fn write(
    shapes: &Shapes,
    regions: &[Placed],
    shape_move: &ShapeMove,
    zeros: [u16; 2],
) -> String {
    let (region, earlier) = regions.split_last().expect("the move has a region");
    let written = |it: &Placed| usize::from(it.zeros > 0) + tokens(shapes.code(it.shape)).count();
    let first = 1 + earlier.iter().map(written).sum::<usize>();
    let spelling = shapes.spelling(region.shape);
    let number = |place: usize| match spelling.get(..place) {
        Some(before) => {
            let sightings = before.iter().filter(|&&spot| spot != END).count();
            first + usize::from(region.zeros > 0) + sightings
        }
        None => first,
    };
    let Line { ends, mut deal } = shape_move.line;
    let [from, to] = ends.map(|end| number(end.into()));
    if shape_move.right.is_none() {
        return format!("{from}-{to}");
    }

    let start = |boundary: &[Spot]| spelling.element_offset(&boundary[0]);
    let holds_line = |boundary: &[Spot]| {
        let places = start(boundary).map(|start| start..start + boundary.len());
        ends[0] != ON_ZERO && places.is_some_and(|places| places.contains(&ends[0].into()))
    };
    let mut side = Vec::new();
    for Class { members } in classes(shapes.code(region.shape), &spelling).iter().rev() {
        let radix = members.len() as u32 + 1;
        let others = members.iter().filter(|boundary| !holds_line(boundary));
        let taken = others
            .take((deal % radix) as usize)
            .filter_map(|it| start(it));
        side.splice(..0, taken.map(|start| number(start).to_string()));
        deal /= radix;
    }
    match zeros[usize::from(shape_move.is_turned)] {
        0 => {}
        1 => side.insert(0, first.to_string()),
        copies => side.insert(0, format!("{first}*{copies}")),
    }
    format!("{from}-{to}[{}]", side.join(","))
}
