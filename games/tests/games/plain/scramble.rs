//! Other spellings of the same position.

use fastrand::Rng;

use super::Plain;

impl Plain {
    /// Rotates, reorders, and mirrors whole regions. Printing then renames the letters.
    pub(crate) fn scrambled(&self, rng: &mut Rng) -> Self {
        let mut regions = self.0.clone();
        rng.shuffle(&mut regions);
        for region in &mut regions {
            rng.shuffle(region);
            let is_mirrored = rng.bool();
            for boundary in region {
                let steps = rng.usize(..boundary.len());
                boundary.rotate_left(steps);
                if is_mirrored {
                    boundary.reverse();
                }
            }
        }
        Self(regions)
    }
}
