//! Reads the `.toml` file that lists APIs.

use std::path::Path;

use apilens_gateway::Error;
use apilens_gateway::settings::{CallerGroup, Tuning, ViewDefinition};
use apilens_load::{Source, read_text};
use apilens_signin::LoginOperation;
use apilens_words::suggestion;
use indexmap::IndexMap;
use secrecy::SecretString;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::{Options, callers};

const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: usize = 16 << 20;
/// The keys that have no flag, at the top and in an API's table.
const OWN_KEYS: [&str; 7] = ["version", "api", "caller", "source", "login", "operation", "view"];
/// What a variable puts into these is sent, and may be a secret whatever its name.
const SENT_KEYS: [&str; 5] = ["source", "base_url", "header", "headers", "login"];

/// The file, as it was written.
#[derive(Default)]
pub(super) struct File {
    pub top: Options,
    pub tables: Vec<ApiTable>,
    /// For each API that names a variable which is not set, its name and the reason.
    pub left_out: Vec<(String, String)>,
    pub callers: Vec<CallerGroup>,
}

/// `[api.NAME]`
#[derive(Default)]
pub(super) struct ApiTable {
    pub name: Option<String>,
    pub source: String,
    pub options: Options,
    pub login: Option<LoginOperation>,
    pub operations: IndexMap<String, Tuning>,
    pub views: IndexMap<String, ViewDefinition>,
}

/// What is wrong, and at which byte if that is known.
struct Mistake(Option<usize>, String);

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self(error.span().map(|span| span.start), brief(error.message()))
    }
}

fn mistake<T>(message: impl Into<String>) -> Result<T, Mistake> {
    Err(Mistake(None, message.into()))
}

pub(super) fn read(path: &Path) -> Result<File, Error> {
    let text = read_text(path, MAX_BYTES).map_err(|cause| Error::source(path.display(), cause))?;
    // The parser's own display would quote the line, which may hold a secret.
    let describe = |Mistake(offset, message)| {
        let line = |offset| format!(" line {}", 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count());
        format!("{}{}: {message}", path.display(), offset.map(line).unwrap_or_default())
    };
    parse(&text, path.parent().unwrap_or(Path::new("")), &describe).map_err(|mistake| Error::Usage(describe(mistake)))
}

fn parse(text: &str, folder: &Path, describe: &dyn Fn(Mistake) -> String) -> Result<File, Mistake> {
    let mut top = DeTable::parse(text)?.into_inner();
    if let Some(version) = take::<u32>(&mut top, "version")?.filter(|version| *version != FORMAT_VERSION) {
        return mistake(format!("this apilens reads version {FORMAT_VERSION} of the file, not {version}"));
    }
    let apis = top.remove("api").map(Spanned::into_inner);
    let callers = top.remove("caller").map(Spanned::into_inner);
    if OWN_KEYS.iter().any(|key| top.contains_key(*key)) {
        return mistake("`source`, `login`, `operation` and `view` belong in an [api.NAME] table");
    }
    let variables = expand_all(&mut top)?;
    let mut file = File { top: options(top, variables, folder)?, ..File::default() };
    file.callers = caller_groups(callers, describe)?;
    let Some(DeValue::Table(apis)) = apis.filter(|apis| apis.as_table().is_some_and(|apis| !apis.is_empty())) else {
        return mistake("it has no [api.NAME] table");
    };
    for (name, table) in apis {
        let name = name.into_inner().into_owned();
        let DeValue::Table(mut table) = table.into_inner() else {
            return mistake(format!("api.{name} must be a table"));
        };
        match expand_all(&mut table) {
            Ok(variables) => file.tables.push(api_table(name, table, variables, folder)?),
            Err(mistake) => file.left_out.push((name, describe(mistake))),
        }
    }
    Ok(file)
}

fn caller_groups(tables: Option<DeValue>, describe: &dyn Fn(Mistake) -> String) -> Result<Vec<CallerGroup>, Mistake> {
    let tables = match tables {
        None => return Ok(vec![]),
        Some(DeValue::Table(tables)) => tables,
        Some(_) => return mistake("`caller` must hold [caller.NAME] tables"),
    };
    let (mut known, mut unknown) = (IndexMap::new(), vec![]);
    for (name, mut table) in tables {
        let name = name.into_inner().into_owned();
        match expand(&mut table, &mut vec![]) {
            Ok(()) => drop(known.insert(name, serde::Deserialize::deserialize(ValueDeserializer::from(table))?)),
            Err(unset) => unknown.push(callers::unknown(name, describe(unset))),
        }
    }
    Ok([callers::groups(known).or_else(|error| mistake(error.to_string()))?, unknown].concat())
}

fn api_table(name: String, mut table: DeTable, variables: Variables, folder: &Path) -> Result<ApiTable, Mistake> {
    if name.is_empty() || apilens_spec::names::portable(&name) != name {
        return mistake(format!("the API name `{name}` may hold only A-Z, a-z, 0-9, _ and -"));
    }
    let source = take::<String>(&mut table, "source")?;
    let login = take(&mut table, "login")?;
    let operations = take(&mut table, "operation")?.unwrap_or_default();
    let views = take(&mut table, "view")?.unwrap_or_default();
    let has_foreign_key = OWN_KEYS.iter().any(|key| table.remove(*key).is_some());
    let options = options(table, variables, folder)?;
    let Some(source) = source.filter(|_| !has_foreign_key) else {
        return mistake(format!("[api.{name}] needs a `source`, and takes no `api`, `caller` or `version`"));
    };
    let source = if Source::is_url(&source) { source } else { folder.join(source).to_string_lossy().into() };
    Ok(ApiTable { name: Some(name), source, options, login, operations, views })
}

fn take<T: DeserializeOwned>(table: &mut DeTable, key: &str) -> Result<Option<T>, Mistake> {
    Ok(table.remove(key).map(|value| T::deserialize(ValueDeserializer::from(value))).transpose()?)
}

/// Paths in the file are relative to the file, wherever a host starts the server.
fn options(table: DeTable, variables: Variables, folder: &Path) -> Result<Options, Mistake> {
    let mut options: Options =
        serde::Deserialize::deserialize(ValueDeserializer::from(Spanned::new(0..0, DeValue::Table(table))))?;
    if options.allow_commands.is_some() {
        return mistake("a file cannot allow its own commands; pass --allow-commands");
    }
    let Options {
        ca_cert, client_cert, client_key, bearer_token_file, token_dir, files, ai_cache, audit, overlay, ..
    } = &mut options;
    let single = [ca_cert, client_cert, client_key, bearer_token_file, token_dir, files, ai_cache, audit];
    for path in single.into_iter().flatten().chain(overlay) {
        *path = folder.join(&path);
    }
    Ok(Options { variables, folder: Some(folder.into()), ..options })
}

/// Serde lists all fifty keys after an unknown one, where the nearest is more use, and quotes a value of the wrong
/// type, which may be a secret.
fn brief(message: &str) -> String {
    if let Some((unknown, known)) = message.strip_prefix("unknown field `").and_then(|rest| rest.split_once('`')) {
        let known = known.split('`').skip(1).step_by(2).chain(OWN_KEYS).filter(|key| *key != unknown);
        return format!("unknown key `{unknown}`.{}", suggestion(unknown, known));
    }
    match message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid type")) {
        Some((_, "f64")) => "the value must be a number".into(),
        Some((_, "u16" | "u32" | "u64" | "usize")) => "the value must be a whole number".into(),
        Some((_, expected)) => format!("the value must be {expected}"),
        None => message.split_once(": \"").map_or(message, |(reason, _value)| reason).to_owned(),
    }
}

/// The names and values of variables that were put into texts.
type Variables = Vec<(String, SecretString)>;

/// Replaces `${VAR}` and `${VAR:-default}` in a table. Gives the variables that went into what is sent.
fn expand_all(table: &mut DeTable) -> Result<Variables, Mistake> {
    let mut sent = vec![];
    for (key, value) in table.iter_mut() {
        let mut used = vec![];
        expand(value, &mut used)?;
        sent.extend(used.into_iter().filter(|_| SENT_KEYS.contains(&&**key.get_ref())));
    }
    Ok(sent)
}

/// In a script, `${…}` is JavaScript's own.
fn expand(value: &mut Spanned<DeValue>, used: &mut Variables) -> Result<(), Mistake> {
    let offset = value.span().start;
    match value.get_mut() {
        DeValue::String(text) if text.contains("${") => *text = expanded(text, offset, used)?.into(),
        DeValue::Array(items) => items.iter_mut().try_for_each(|item| expand(item, used))?,
        DeValue::Table(table) => table
            .iter_mut()
            .filter(|(key, _)| key.get_ref() != "script")
            .try_for_each(|(_, value)| expand(value, used))?,
        _ => {}
    }
    Ok(())
}

fn expanded(mut text: &str, offset: usize, used: &mut Variables) -> Result<String, Mistake> {
    let mut result = String::new();
    while let Some((before, after)) = text.split_once("${") {
        result.push_str(before);
        if before.ends_with('$') {
            result.push('{');
            text = after;
            continue;
        }
        let unclosed = || Mistake(Some(offset), "`${` has no `}`; write `$${` for the two characters".into());
        let (inside, rest) = after.split_once('}').ok_or_else(unclosed)?;
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        let value = std::env::var(name)
            .ok()
            .filter(|value| !value.is_empty() && super::unexpanded_variable(value) != Some(name));
        let unset = || Mistake(Some(offset), format!("the environment variable {name} is not set"));
        result.push_str(value.as_deref().or(default).ok_or_else(unset)?);
        used.extend(value.map(|value| (name.into(), value.into())));
        text = rest;
    }
    Ok(result + text)
}
