//! Settles the layers into the server's settings and each API's. Flags win over an API's table, and that over the top.

use std::path::Path;
use std::time::Duration;

use apilens_gateway::Error;
use apilens_gateway::settings::{ApiSettings, Mode, Scripts, Selection, ServerSettings, Settings};
use apilens_http::urls;
use apilens_load::{DocumentSettings, Source};
use apilens_signin::TokenSource;

use super::file::{self, ApiTable, File};
use super::layers::{Layers, check_budgets, invalid};
use super::login_command::login_command;
use super::{Options, unexpanded};

const USUAL_THRESHOLD: usize = 30;
const USUAL_SCRIPT_WRITES: usize = 25;
const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
const USUAL_RATE_LIMIT: u32 = 600;
const USUAL_MAX_RESPONSE: usize = 64 << 20;
const DEEPEST_NESTING: usize = 1024;

/// Whose code a server runs.
#[derive(Clone, Copy, Default)]
pub enum Audience {
    /// That of the user who started it.
    #[default]
    Owner,
    /// That of any admitted caller.
    Team,
}

/// What `SOURCE` and the flags ask for.
pub fn settings(source: &str, flags: &Options, audience: Audience) -> Result<Settings, Error> {
    let is_file = !Source::is_url(source)
        && Path::new(source).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    let lone = || File { tables: vec![ApiTable { source: source.into(), ..ApiTable::default() }], ..File::default() };
    let file = if is_file { file::read(Path::new(source))? } else { lone() };
    Ok(Settings { file: is_file.then(|| source.into()), ..settle(source, flags, file, audience)? })
}

/// For a command that has no `SOURCE`. Its one API has no document, and holds only the flags.
pub fn settings_without_source(flags: &Options) -> Result<Settings, Error> {
    settings("", flags, Audience::Owner)
}

fn settle(source: &str, flags: &Options, file: File, audience: Audience) -> Result<Settings, Error> {
    let File { mut top, tables, mut left_out, callers } = file;
    let callers = if matches!(audience, Audience::Team) { callers } else { vec![] };
    let mut flags = flags.clone();
    flags.add_lists_from_environment();
    let mut warnings = unexpanded::remove(&mut flags);
    let has_several_apis = tables.len() + left_out.len() > 1;
    let login_flags = flags.clone();
    if has_several_apis && top.take_credentials() {
        return invalid(format!("{source}: with several APIs, a credential belongs in its API's table"));
    }
    if has_several_apis && flags.take_credentials() {
        warnings.push(
            "credentials from flags and APILENS_ variables are not used with several APIs; put each in its API's table"
                .into(),
        );
    }

    let said_for_all = if has_several_apis {
        server_wide(&tables, &top, &mut warnings)
    } else {
        tables.first().map(|only| only.options.clone()).unwrap_or_default()
    };
    let server = server(
        Layers(&[&flags, &said_for_all, &top]),
        audience,
        login_command(source, &login_flags),
        login_flags.oauth_client_secret.is_some(),
    )?;
    let server = ServerSettings { callers, ..server };
    let mut apis = vec![];
    for table in tables {
        match Source::new(&table.source).map_err(|error| format!("the source is not a valid URL: {error}")) {
            Ok(source) => apis.push(api(source, &flags, table, &top)?),
            Err(reason) => left_out.push((table.name.unwrap_or_default(), reason)),
        }
    }
    if let (true, Some((_, reason))) = (apis.is_empty(), left_out.first()) {
        return invalid(reason);
    }
    warnings.extend(apis.iter().filter(|api| api.client.tls.is_insecure).map(|api| {
        let whose = api.name.as_ref().map_or("the server".into(), |name| format!("API {name}"));
        format!(
            "--insecure: the certificate of {whose} is not checked, so others on the network could read the credentials"
        )
    }));
    let forbidden = apis.iter().filter(|api| matches!(api.login.token, Some(TokenSource::ForbiddenCommand)));
    warnings.extend(forbidden.filter_map(|api| api.name.as_ref()).map(|name| {
        format!("API {name} cannot be called without --allow-commands; read its bearer_token_command in {source} first")
    }));
    warnings.extend(left_out.iter().map(|(name, reason)| format!("API {name} is not served: {reason}")));
    Ok(Settings { source: source.into(), file: None, server, apis, left_out: left_out.len(), warnings })
}

/// What the tables of several APIs say of the whole server. One that cannot be honoured is named.
fn server_wide(tables: &[ApiTable], top: &Options, warnings: &mut Vec<String>) -> Options {
    fn agreed<T: Clone + PartialEq>(
        key: &str,
        option: fn(&Options) -> &Option<T>,
        tables: &[ApiTable],
        warnings: &mut Vec<String>,
    ) -> Option<T> {
        let mut said =
            tables.iter().filter_map(|table| Some((table.name.as_deref()?, option(&table.options).as_ref()?)));
        let (first, value) = said.next()?;
        let others = said.filter(|(_, other)| *other != value);
        warnings.extend(others.map(|(name, _)| {
            format!("{key} in [api.{name}] is not used: it holds for the whole server, and [api.{first}] has set it")
        }));
        Some(value.clone())
    }
    for table in tables.iter().filter(|table| {
        table.options.ai_embedding_model.as_ref().is_some_and(|own| Some(own) != top.ai_embedding_model.as_ref())
    }) {
        let name = table.name.as_deref().unwrap_or("");
        warnings.push(format!("ai_embedding_model in [api.{name}] is not used: one search serves all APIs, so it belongs at the top of the file"));
    }
    Options {
        mode: agreed("mode", |layer| &layer.mode, tables, warnings),
        threshold: agreed("threshold", |layer| &layer.threshold, tables, warnings),
        scripts: agreed("scripts", |layer| &layer.scripts, tables, warnings),
        script_timeout: agreed("script_timeout", |layer| &layer.script_timeout, tables, warnings),
        script_calls: agreed("script_calls", |layer| &layer.script_calls, tables, warnings),
        script_writes: agreed("script_writes", |layer| &layer.script_writes, tables, warnings),
        audit: agreed("audit", |layer| &layer.audit, tables, warnings),
        ..Options::default()
    }
}

fn server(
    layers: Layers,
    audience: Audience,
    login_command: String,
    login_needs_secret: bool,
) -> Result<ServerSettings, Error> {
    let usual = apilens_worker::Limits::default();
    Ok(ServerSettings {
        mode: layers.first(|layer| &layer.mode).map_or(Mode::Auto, Mode::from),
        threshold: layers.first(|layer| &layer.threshold).unwrap_or(USUAL_THRESHOLD),
        scripts: match (layers.first(|layer| &layer.scripts), audience) {
            (Some(false), _) => Scripts::Off,
            (None, Audience::Team) => Scripts::WhereConfined,
            _ => Scripts::On,
        },
        script_writes: layers.first(|layer| &layer.script_writes).unwrap_or(USUAL_SCRIPT_WRITES),
        worker_limits: apilens_worker::Limits {
            time: layers.seconds(|layer| &layer.script_timeout, usual.time)?,
            calls: layers.first(|layer| &layer.script_calls).unwrap_or(usual.calls),
            ..usual
        },
        results: layers.results()?,
        keeps_history: !layers.is_on(|layer| &layer.no_history),
        audit: layers.first(|layer| &layer.audit).map(apilens_store::AuditFile::new),
        callers: vec![],
        ca_cert: layers.first(|layer| &layer.ca_cert),
        ai: layers.ai()?,
        embedding_model: layers.first(|layer| &layer.ai_embedding_model),
        login_command,
        login_needs_secret,
    })
}

fn api(source: Source, flags: &Options, table: ApiTable, top: &Options) -> Result<ApiSettings, Error> {
    let layers = Layers(&[flags, &table.options, top]);
    check_budgets(
        table.operations.values().map(|tuning| tuning.budget).chain(table.views.values().map(|view| view.budget)),
    )?;
    let (base_url, limits) = (layers.first(|layer| &layer.base_url), layers.document_limits());
    let mock = layers
        .is_on(|layer| &layer.mock)
        .then(|| apilens_mock::Settings { size: layers.first(|layer| &layer.mock_size) });
    if base_url.as_ref().is_some_and(|url| !urls::is_web(url)) {
        return invalid("--base-url must start with http:// or https://");
    } else if limits.nesting > DEEPEST_NESTING {
        return invalid(format!("--max-nesting can be at most {DEEPEST_NESTING}"));
    } else if mock.is_some_and(|mock| mock.size > Some(apilens_mock::MAX_SIZE)) {
        return invalid(format!("--mock-size can be at most {}", apilens_mock::MAX_SIZE));
    }
    let login = layers.sign_in(table.login.clone())?;
    let mut credentials = layers.credentials(&login)?;
    credentials.urls.extend(source.url().cloned());
    let client = layers.client(&source, &credentials)?;
    Ok(ApiSettings {
        document: DocumentSettings {
            source,
            prefix: layers.first(|layer| &layer.prefix),
            overlays: layers.all(|layer| &layer.overlay),
            limits,
        },
        site: None,
        base_url,
        client,
        timeout: layers.seconds(|layer| &layer.timeout, USUAL_TIMEOUT)?,
        rate_limit: layers.first(|layer| &layer.rate_limit).unwrap_or(if mock.is_some() {
            0
        } else {
            USUAL_RATE_LIMIT
        }),
        max_response: layers.bytes(|layer| &layer.max_response, USUAL_MAX_RESPONSE),
        mock,
        credentials,
        document_credentials: layers.is_on(|layer| &layer.document_credentials),
        login,
        selection: Selection {
            flags: flags.filter(),
            file: vec![top.filter(), table.options.filter()],
            read_only: layers.is_on(|layer| &layer.read_only),
            views_only: layers.is_on(|layer| &layer.views_only),
            pin: layers.all(|layer| &layer.pin),
            safe: layers.all(|layer| &layer.safe),
        },
        results: layers.results()?,
        hide: layers.all(|layer| &layer.hide),
        confirms_writes: layers.is_on(|layer| &layer.confirm),
        validates: !layers.is_on(|layer| &layer.no_validate),
        keeps_history: !layers.is_on(|layer| &layer.no_history),
        ai: layers.ai()?,
        name: table.name,
        operations: table.operations,
        views: table.views,
    })
}
