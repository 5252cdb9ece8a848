//! Times parsing, finding the list and viewing, on a list of issue-like records of each given size in bytes.
//!
//!     cargo run --release -p apilens-shape --example speed -- 1024 1048576 52428800

use std::env;
use std::error::Error;
use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use apilens_shape::{Body, Media, Request, view};

fn main() -> Result<(), Box<dyn Error>> {
    let request = Request { status: "200 OK", handle: "r_k3v9q2m7x4c1d", ..Request::default() };
    for size in env::args().skip(1) {
        let text = issues(size.parse()?)?;
        let (started, mut times) = (Instant::now(), Vec::new());
        while started.elapsed() < Duration::from_secs(1) {
            let start = Instant::now();
            let body = Body::parse(black_box(&text), Media::Json);
            let parsing = start.elapsed();
            black_box((body.list(), view(&body, &request)?));
            times.push((start.elapsed(), parsing));
        }
        times.sort();
        let (whole, parsing) = times[times.len() / 2];
        println!("{} bytes: median {whole:.2?}, of which parsing {parsing:.2?}", text.len());
    }
    Ok(())
}

fn issues(size: usize) -> Result<String, std::fmt::Error> {
    let mut text = String::with_capacity(size + 300);
    for n in 1.. {
        let (opening, id, user) = (if n == 1 { '[' } else { ',' }, 1000 + n, n % 50);
        write!(text, r#"{opening}{{"id":{id},"title":"Crash number {n} when saving a file","state":"open","#)?;
        write!(text, r#""url":"https://api.example.com/issues/{n}","user":{{"login":"user{user}","id":{user},"#)?;
        write!(text, r#""site_admin":false}},"closed_at":null,"body":"Steps to reproduce"}}"#)?;
        if text.len() >= size {
            break;
        }
    }
    Ok(text + "]")
}
