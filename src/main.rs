fn main() -> std::process::ExitCode {
    tfstage::run(std::env::args_os())
}
