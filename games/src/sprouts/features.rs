use super::shapes::{ShapeId, Shapes};
pub(super) fn describe(_: &Shapes, _: ShapeId, _: u16, _: &mut Vec<u32>) {}
