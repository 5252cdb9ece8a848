//! `login`, `logout` and `install`, and reaching an API through private authorities and proxies.

pub mod gitea;
mod install;
mod login;
mod network;
mod packaged;
mod provider;
mod real;
mod refresh;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use url::{Position, Url};

use crate::support::Finished;

/// Runs a login, and lets `person` act on the address that it prints.
fn with_person(mut login: Command, person: impl FnOnce(Url)) -> Finished {
    let mut child = login.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut person, mut stderr) = (Some(person), String::new());
    for line in BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap) {
        if let Some(person) = person.take_if(|_| line.starts_with("http")) {
            person(line.parse().unwrap());
        }
        stderr.extend([&line, "\n"]);
    }
    Finished { stderr, ..child.wait_with_output().unwrap().into() }
}

/// One request in HTTP/1.0, whose answers are never chunked. Gives the head and the body.
fn request(method: &str, url: &Url, headers: &str, body: &str) -> std::io::Result<(String, String)> {
    let (host, target) = (&url[Position::BeforeHost..Position::AfterPort], &url[Position::BeforePath..]);
    let mut stream = TcpStream::connect(host)?;
    let length = body.len();
    let head = format!("{method} {target} HTTP/1.0\r\nHost: {host}\r\n{headers}Content-Length: {length}\r\n\r\n");
    stream.write_all((head + body).as_bytes())?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    let (head, body) = answer.split_once("\r\n\r\n").ok_or(std::io::ErrorKind::UnexpectedEof)?;
    Ok((head.into(), body.into()))
}

/// Follows redirects and keeps cookies.
#[derive(Default)]
struct Browser {
    cookies: indexmap::IndexMap<String, String>,
}

impl Browser {
    fn open(&mut self, url: &Url) -> String {
        self.send("GET", url, "")
    }

    fn send(&mut self, method: &str, url: &Url, form: &str) -> String {
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let headers = format!("Cookie: {}\r\nContent-Type: application/x-www-form-urlencoded\r\n", cookies.join("; "));
        let (head, page) = request(method, url, &headers, form).unwrap();
        let values = |name: &'static str| head.lines().filter_map(move |line| line.strip_prefix(name));
        let cookies = values("Set-Cookie: ").filter_map(|cookie| cookie.split(';').next()?.split_once('='));
        self.cookies.extend(cookies.map(|(name, value)| (name.into(), value.into())));
        values("Location: ").next().map_or(page, |next| self.open(&url.join(next).unwrap()))
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(own, _)| own == name).map(|(_, value)| value.into())
}
