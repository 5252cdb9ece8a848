//! A program that is only a worker.

fn main() -> std::process::ExitCode {
    apilens_worker::serve()
}
