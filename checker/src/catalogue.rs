//! Numbers for lands, such that isomorphic lands get the same one.

use std::collections::HashMap;

use crate::Checked;
use crate::isomorphism::Graph;

pub(crate) type LandId = usize;

#[derive(Default)]
pub(crate) struct Catalogue {
    by_signature: HashMap<u64, Vec<(LandId, Graph)>>,
    pub(crate) next_id: LandId,
}

impl Catalogue {
    /// An empty catalogue whose numbers go on from those of `self`.
    pub(crate) fn supplement(&self) -> Self {
        Self {
            by_signature: HashMap::new(),
            next_id: self.next_id,
        }
    }

    pub(crate) fn find(&self, land: &Graph) -> Checked<Option<LandId>> {
        let alike = self.by_signature.get(&land.signature());
        for (id, known) in alike.into_iter().flatten() {
            if land.is_isomorphic(known)? {
                return Ok(Some(*id));
            }
        }
        Ok(None)
    }

    pub(crate) fn find_or_add(&mut self, land: Graph) -> Checked<LandId> {
        if let Some(id) = self.find(&land)? {
            return Ok(id);
        }
        let alike = self.by_signature.entry(land.signature()).or_default();
        alike.reserve_exact(1);
        alike.push((self.next_id, land));
        self.next_id += 1;
        Ok(self.next_id - 1)
    }

    /// Takes over a [supplement](Self::supplement), and returns the bytes of its lands.
    pub(crate) fn absorb(&mut self, supplement: Self) -> usize {
        let mut bytes = 0;
        for (signature, lands) in supplement.by_signature {
            bytes += lands.iter().map(|(_, land)| land.bytes()).sum::<usize>();
            let alike = self.by_signature.entry(signature).or_default();
            alike.reserve_exact(lands.len());
            alike.extend(lands);
        }
        self.next_id = supplement.next_id;
        bytes
    }
}
