//! What a skill and its pointers say.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Result;
use apilens_spec::Limits;
use apilens_spec::prose::shorten;
use serde_json::Value;

use super::invocation::Invocation;
use crate::app::units::counted;
use crate::app::{files, yaml};
use crate::publish::site::{Contents, digest, markdown_line, openapi, redact, selected};
use crate::publish::text::{fenced, inline_markdown as text};
use crate::shell::shell_word;

/// Up to this many operations are named one by one.
const MAX_LISTED: usize = 30;
const MAX_TAGS: usize = 25;
const FORMAT: &str = "  apilens-format: \"1\"";
const SOURCE: &str = "  apilens-source: ";
const POINTERS: &str = "  apilens-pointers: ";

const LIST_RECIPE: &str = r#"jq -r '.paths | to_entries[] | .key as $path | .value | objects | to_entries[] | select(.key | test("^(get|put|post|patch|delete|head|query)$")) | "\(.key) \($path) \(.value.operationId // "") \(.value.summary // "")"' "$DOC" | grep -i 'WORD' | head -20"#;
const DESCRIBE_RECIPE: &str = r#"jq -c --arg method 'get' --arg path '/PATH' '.paths[$path] | {shared_parameters: .parameters} + .[$method]' "$DOC""#;
const REFERENCE_RECIPE: &str =
    r##"jq -c --arg ref '#/REF' 'getpath($ref | split("/")[1:] | map(gsub("~1"; "/") | gsub("~0"; "~")))' "$DOC""##;

pub struct Skill<'a> {
    name: &'a str,
    contents: &'a Contents,
    invocation: &'a Invocation,
    pointers: &'a [String],
    /// For each API that has operations, the JSON file for `jq`, and its text where that is ours to write.
    documents: Vec<(usize, String, Option<String>)>,
    /// Of all that is selected, so that any change to it makes the skill stale.
    digest: String,
}

/// What a skill's front matter remembers.
pub struct Record {
    pub source: String,
    pub pointers: Vec<String>,
}

/// `None` for a skill that apilens did not write.
pub fn record(skill: &str) -> Option<Record> {
    let field = |key| skill.lines().find_map(|line| serde_json::from_str::<String>(line.strip_prefix(key)?).ok());
    let pointers = field(POINTERS).unwrap_or_default();
    Some(Record { source: field(SOURCE)?, pointers: pointers.lines().map(Into::into).collect() })
}

impl<'a> Skill<'a> {
    pub fn new(
        contents: &'a Contents,
        invocation: &'a Invocation,
        name: &'a str,
        folder: &str,
        pointers: &'a [String],
    ) -> Result<Self> {
        let registry = &contents.registry;
        let source = apilens_load::read_text(Path::new(&registry.source), Limits::default().bytes);
        let mut documents = vec![];
        for (index, (api, facts)) in registry.apis.iter().zip(&contents.apis).enumerate() {
            let Some(path) = &facts.document else { continue };
            if source.as_ref().is_ok_and(|source| source == api.catalog.json()) {
                documents.push((index, invocation.source.clone(), None));
            } else {
                let copy = apilens_spec::parse(openapi(registry, api), api.settings.document.limits)?;
                documents.push((index, format!("{folder}/references/{path}"), Some(format!("{copy:#}\n"))));
            }
        }
        // Unlike the copies, this must not depend on which secrets are set.
        let described = registry
            .apis
            .iter()
            .map(|api| api.catalog.subset(&selected(registry, api), |_| None, |text| Cow::Borrowed(text)));
        let views = registry.entries().filter(|entry| entry.is_view()).map(|entry| entry.signature());
        let digest = digest(described.chain(views).collect::<String>());
        Ok(Self { name, contents, invocation, pointers, documents, digest })
    }

    /// The copies that `jq` needs where the source is not one JSON file.
    pub fn documents(&self) -> impl Iterator<Item = (String, String)> {
        self.documents.iter().filter_map(|(_, path, copy)| Some((path.clone(), copy.clone()?)))
    }

    /// The command that writes this skill.
    pub fn command(&self) -> String {
        let pointers: String = self.pointers.iter().map(|path| format!(" --pointer {}", shell_word(path))).collect();
        format!("apilens skill {} --name {}{pointers}", self.invocation.whole(), self.name)
    }

    pub fn pointer(&self, skill_file: &str) -> String {
        format!(
            "Before you call {} or write code for it, read `{skill_file}`. It says how to search, describe and call \
             its operations. Never read the OpenAPI document from {} whole.",
            text(&self.contents.title),
            code(&self.invocation.source)
        )
    }

    pub fn text(&self) -> String {
        let (selection, whole) = (self.invocation.selection(), self.invocation.whole());
        let base_url = if self.lacks_server() && !self.is_configured() { " --base-url BASE_URL" } else { "" };
        let commands = [
            format!("apilens search {selection} 'what you want to do'"),
            format!("apilens describe {selection} OPERATION"),
            format!("apilens call {whole}{base_url} OPERATION name=value 'list:=[1,2]'"),
        ];
        let parts = [
            self.front_matter(),
            format!("# {}", text(&self.contents.title)),
            format!(
                "Its {} come from {}. Never read the OpenAPI document whole: look up the one operation that you need. \
                 Run these from the repository's root.",
                counted(self.contents.operations.len(), "operation"),
                code(&self.invocation.source)
            ),
            "## Search, describe, call".into(),
            fenced("sh", &commands.join("\n")),
            "A result is cut to a token budget, and says what it left out. `--fields a,b.c` and `--jq FILTER` choose what \
             to see, `--pages N` joins pages, `apilens read RESULT` shows more with no new request, and `--dry-run` \
             shows the request without sending it."
                .into(),
            self.server(),
            "Credentials come from the environment (`APILENS_BEARER_TOKEN`, `APILENS_API_KEY`, `APILENS_BASIC_AUTH`, \
             `APILENS_HEADER`, or the variables that a .toml source names) or from `apilens login`. Never write one into a file."
                .into(),
            self.operations(),
            self.recipes(),
            "## Regenerate".into(),
            "This file is generated. When the API changes, run this; with `--check` it only says whether that is needed.".into(),
            fenced("sh", &self.command()),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    fn lacks_server(&self) -> bool {
        self.contents.apis.iter().any(|api| api.server.is_none())
    }

    fn is_configured(&self) -> bool {
        files::has_ending(Path::new(&self.invocation.source), &["toml"])
    }

    /// Where calls go, and how to say so.
    fn server(&self) -> String {
        let how = if self.is_configured() { "`base_url` in the API's table of the .toml file" } else { "`--base-url`" };
        let servers: Option<Vec<_>> = self.contents.apis.iter().map(|api| api.server.as_deref()).collect();
        match servers.as_deref() {
            None => format!(
                "A call needs the address that the API runs at, such as `http://localhost:3000`, and no document states \
                 it. Give it with {how}; each operation's whole path is added to it."
            ),
            Some([server]) => format!("Calls go to {}. {how} replaces that whole.", code(server)),
            Some(_) => format!("Calls go to each API's own server. {how} replaces that whole."),
        }
    }

    fn front_matter(&self) -> String {
        // JSON strings are YAML, but some readers end the front matter at any three hyphens.
        let quoted = |text: &str| Value::from(text).to_string().replace("---", "\\u002d\\u002d\\u002d");
        let topics =
            Some(self.tags(8)).filter(|tags| !tags.is_empty()).map(|tags| format!(" ({})", shorten(&tags, 300)));
        let description = format!(
            "Find and call the operations of {}{}. Use when a task needs this HTTP API's endpoints, arguments or data, \
             and before opening its OpenAPI document.",
            self.contents.title,
            topics.unwrap_or_default()
        );
        let lines = [
            Some(format!("---\nname: {}", yaml::word(self.name))),
            Some(format!("description: {}", quoted(&description.replace(['<', '>'], "")))),
            Some(format!("metadata:\n{FORMAT}\n{SOURCE}{}", quoted(&self.invocation.source))),
            (!self.pointers.is_empty()).then(|| format!("{POINTERS}{}", quoted(&self.pointers.join("\n")))),
            Some(format!("  apilens-digest: \"{}\"\n---", self.digest)),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    /// The largest tags.
    fn tags(&self, count: usize) -> String {
        let registry = &self.contents.registry;
        let tags: Vec<_> =
            registry.tags().into_iter().take(count).map(|(tag, _)| shorten(&redact(registry, tag), 40)).collect();
        tags.join(", ")
    }

    /// All of a small API; of a large one the views and the tags.
    fn operations(&self) -> String {
        let all = &self.contents.operations;
        let is_small = all.len() <= MAX_LISTED;
        let named = all.iter().filter(|listed| is_small || listed.path.is_empty()).take(MAX_LISTED);
        let lines = named.map(|listed| format!("- `{}`: {}", listed.name, markdown_line(listed)));
        let tags = Some(self.tags(MAX_TAGS)).filter(|tags| !is_small && !tags.is_empty());
        let lines: Vec<_> = lines
            .chain(tags.map(|tags| format!("- Search finds the rest. The largest tags: {}", text(&tags))))
            .collect();
        if lines.is_empty() { String::new() } else { format!("## Operations\n\n{}", lines.join("\n")) }
    }

    fn recipes(&self) -> String {
        let places = self.documents.iter().map(|(index, path, _)| {
            let server = self.contents.apis[*index].server.as_deref().unwrap_or("https://SERVER");
            format!("DOC={} SERVER={}", shell_word(path), shell_word(server))
        });
        let places: Vec<_> = places.take(MAX_LISTED).collect();
        let script = [
            if places.len() > 1 { "# Choose one API." } else { "" },
            &places.join("\n"),
            "# Search.",
            LIST_RECIPE,
            "# Describe one operation, then each $ref that you need.",
            DESCRIBE_RECIPE,
            REFERENCE_RECIPE,
            "# Call, with the credential that the operation's security names, and keep only what you need.",
            r#"curl -sS "$SERVER/PATH" | jq -c '.' | head -c 4000"#,
        ];
        if places.is_empty() {
            String::new()
        } else {
            format!("## Without apilens\n\n{}", fenced("sh", script.join("\n").trim_start()))
        }
    }
}

fn code(words: &str) -> String {
    text(&format!("`{words}`"))
}
