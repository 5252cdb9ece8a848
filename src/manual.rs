//! Keeps the manual true where that needs no server. `bench/checks/manual.py` runs its examples.

use std::path::{Path, PathBuf};

use clap::Parser;
use clap::error::ErrorKind;
use regex_lite::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { files_in(&path, ending) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|own| own == ending)).collect()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn pages() -> Vec<(PathBuf, String)> {
    let at_top = ["README.md", "README.ja.md", "CHANGELOG.md", "CONTRIBUTING.md", "bench/README.md"];
    let paths =
        files_in(&Path::new(ROOT).join("docs"), "md").into_iter().chain(at_top.map(|name| Path::new(ROOT).join(name)));
    paths.map(|path| (path.clone(), read(&path))).collect()
}

#[test]
fn every_command_in_the_manual_parses() {
    let (block, command) =
        (Regex::new(r"(?s)```sh\n(.*?)```").unwrap(), Regex::new(r"(?m)^(?:\w+=\S+ )*apilens .*").unwrap());
    for (path, text) in pages() {
        let code = block.captures_iter(&text).map(|found| found[1].replace("\\\n", " ")).collect::<String>();
        for line in command.find_iter(&code).map(|line| line.as_str()) {
            let words = shlex::Shlex::new(line).skip_while(|word| word != "apilens");
            let words = words.take_while(|word| !word.starts_with(['|', '>', '<', '&']));
            let error = crate::Cli::try_parse_from(words).err();
            let error =
                error.filter(|error| !matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion));
            assert!(error.is_none(), "{}: {line}\n{}", path.display(), error.unwrap());
        }
    }
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let (code, link) =
        (Regex::new(r"(?s)```.*?```|`[^`\n]*`").unwrap(), Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap());
    let anchor = |heading: &str| -> String {
        let kept = heading.trim_start_matches('#').trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let mut broken = vec![];
    for (path, text) in pages() {
        for found in link.captures_iter(&code.replace_all(&text, "")) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let has = |wanted: &str| read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            if !target.exists() || found.get(2).is_some_and(|wanted| !has(wanted.as_str())) {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_message_on_the_page_of_errors_is_in_the_source() {
    let crates = Path::new(ROOT).join("crates").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = crates.chain([ROOT.into()]).flat_map(|package| files_in(&package.join("src"), "rs"));
    let source = Regex::new(r"\\\n\s*")
        .unwrap()
        .replace_all(&files.map(|path| read(&path)).collect::<String>(), "")
        .replace('\\', "");
    let (_, page) = pages().into_iter().find(|(path, _)| path.ends_with("errors.md")).unwrap();
    let messages: Vec<_> = page.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once("` |")?.0)).collect();
    let parts = messages.iter().flat_map(|message| message.split('…')).map(str::trim);
    let missing: Vec<_> = parts.filter(|part| !source.contains(part)).collect();
    assert!(!messages.is_empty() && missing.is_empty(), "{missing:#?}");
}
