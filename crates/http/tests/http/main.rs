//! What needs no server. The binary's own tests send requests.

mod links;
mod redaction;

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(8288);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
