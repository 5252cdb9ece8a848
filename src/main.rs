fn main() -> std::process::ExitCode {
    apilens::main()
}
