//! Prints the view of each file, as an agent would get it.
//!
//!     cargo run -p apilens-shape --example view -- FILE... [budget=N] [offset=N] [fields=a,b] [find=WORDS] [source=FILTER]

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use apilens_shape::{Body, Media, Request, view};

fn main() -> Result<(), Box<dyn Error>> {
    let (options, files): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|argument| argument.contains('='));
    let option = |name| options.iter().find_map(|option| option.strip_prefix(name)?.strip_prefix('='));
    let fields: Vec<_> = option("fields").into_iter().flat_map(|fields| fields.split(',')).map(String::from).collect();
    let request = Request {
        status: "200 OK",
        handle: "r_k3v9q2m7x4c1d",
        budget: option("budget").map(str::parse).transpose()?,
        offset: option("offset").map_or(Ok(0), str::parse)?,
        fields: &fields,
        find: option("find"),
        source: option("source"),
        ..Request::default()
    };
    for file in files {
        let media = match Path::new(&file.to_lowercase()).extension().and_then(|extension| extension.to_str()) {
            Some("jsonl") => Media::JsonLines,
            Some("sse") => Media::EventStream,
            Some("csv") => Media::Csv,
            Some("xml") => Media::Xml,
            Some("html") => Media::Html,
            Some("txt" | "log") => Media::Text,
            _ => Media::Json,
        };
        println!("{}", view(&Body::parse(&fs::read_to_string(file)?, media), &request)?.text);
    }
    Ok(())
}
