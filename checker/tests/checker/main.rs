//! The checker as a library: what it accepts, and what it refuses.

mod forgeries;
mod noise;
mod program;
mod reading;
mod rules;

use sprouts_checker::{Refusal, Settings, Shard, Verdict, verify, verify_shard};

/// Every later version must accept these as they are.
const NORMAL: &[u8] = include_bytes!("../../../testdata/proofs/normal-v1.proof");
const MISERE: &[u8] = include_bytes!("../../../testdata/proofs/misere-v1.proof");
const WITH_RULES: [&[u8]; 2] = [
    include_bytes!("../../../testdata/proofs/normal-v2.proof"),
    include_bytes!("../../../testdata/proofs/misere-v2.proof"),
];

fn text_of(proof: &[u8]) -> String {
    String::from_utf8(zstd::decode_all(proof).unwrap()).unwrap()
}

fn check(proof: impl AsRef<[u8]>) -> Result<Verdict, Refusal> {
    verify(proof.as_ref(), &Settings::default(), |_| ())
}

/// The line and the reason of a refusal.
#[track_caller]
fn refusal(proof: impl AsRef<[u8]>) -> (u64, String) {
    match check(proof) {
        Err(Refusal::Wrong { line, reason }) => (line, reason),
        other => panic!("{other:?}"),
    }
}
