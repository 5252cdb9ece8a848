//! A program that is only a worker, as this crate's tests need. The product starts itself as its worker.

fn main() -> std::process::ExitCode {
    apilens_worker::serve()
}
