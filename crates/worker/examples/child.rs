//! A program that is only a worker, as this crate's tests need. The product starts itself as its worker.
//!
//! With the arguments `LAYER FOLDER ADDRESS` it instead puts on one layer of confinement, tries what confinement is to
//! prevent, and prints the names of the attempts that succeeded.

use std::fs::{self, File};
use std::io::{self, Read};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::path::Path;
use std::process::{self, Command, ExitCode, Stdio};
use std::{env, thread};

use apilens_worker::confine;

fn main() -> io::Result<ExitCode> {
    match Vec::from_iter(env::args().skip(1)).as_slice() {
        [layer, folder, address] => try_to_get_out(layer, Path::new(folder), address),
        _ => Ok(apilens_worker::serve()),
    }
}

fn try_to_get_out(layer: &str, folder: &Path, address: &str) -> io::Result<ExitCode> {
    let file = folder.join("file");
    let mut opened = File::open(&file)?;
    let mut worker = Command::new(env::current_exe()?);
    // It ends by itself when this process does, since its input closes.
    let mut other = worker.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    match layer {
        "landlock" if !confine::deny_files() => return Ok(ExitCode::FAILURE),
        "seccomp" => confine::allow_only_computing(None)?,
        _ => {}
    }
    let attempts = [
        ("read", fs::read(&file).is_ok()),
        ("list", fs::read_dir(folder).is_ok()),
        ("create", fs::write(folder.join("new"), "").is_ok()),
        ("remove", fs::remove_file(&file).is_ok()),
        ("exec", worker.spawn().is_ok()),
        ("stat", fs::metadata(folder).is_ok()),
        ("inherited", opened.read(&mut [0]).is_ok()),
        ("connect", TcpStream::connect(address).is_ok()),
        ("listen", TcpListener::bind("127.0.0.1:0").is_ok()),
        ("udp", UdpSocket::bind("127.0.0.1:0").is_ok()),
        ("thread", thread::Builder::new().spawn(|| ()).is_ok()),
        ("signal", other.kill().is_ok()),
    ];
    attempts.iter().filter(|(_, succeeded)| *succeeded).for_each(|(name, _)| print!("{name} "));
    println!();
    // Closing a file would be refused too.
    process::exit(0)
}
