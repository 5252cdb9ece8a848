//! Times every command and tool, on the command line and over stdio and HTTP, on generated inputs of three sizes.
//!
//! `cargo bench --bench everywhere [-- WORD…]` prints the median of each row whose name holds a WORD. The last column is
//! the time on ten times the usual input over the time on the usual one, so above 10 a row grows faster than its input.

#[expect(dead_code, unused_imports, unused_macros, reason = "the tests use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

mod bodies;
mod documents;
mod projects;
mod table;

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use support::{Finished, Sandbox, Sent, Upstream, handle};
use table::Table;

/// Resources, which have five operations each, and records in a response.
const SIZES: [(&str, usize, usize); 3] = [("small", 2, 3), ("usual", 200, 1_000), ("ten times", 2_000, 10_000)];
const SCRIPT: &str = "return (await call('list0')).length";

const COMMANDS: &[&str] = &[
    "search api.json create a widget",
    "search api.yaml create a widget",
    "describe api.json create0",
    "call api.json list0",
    "call api.json list0 --jq length",
    "call api.json list0 --fields id,title",
    "call api.json list0 --format csv",
    "call api.json list0 --json",
    "call api.json list0 --raw",
    "call hide.toml list0",
    "call api.json create0 title=Hello --audit audit.jsonl",
    "call api.json list0 --mock",
    "call api.json create0 title=Hello",
    "read RESULT --offset 1",
    "read RESULT --find user1",
    "run api.json script.js",
    "dump-operations api.json --detail",
    "dump-tools api.json --mode direct --format mcp",
    "dump-tools api.json --mode direct --format openai --strict",
    "cost api.json",
    "lint api.json",
    "stats",
    "stats --audit audit.jsonl",
    "extract hono",
    "extract express",
    "extract fastify",
    "extract nest",
    "extract next",
    "extract postman.json",
    "extract api.har",
    "search hono create a widget",
    "search api.har create a thing",
    "search APP create a widget",
    "publish api.json -o site --public-url https://example.com",
    "skill api.json",
    "install api.json --client cursor --dry-run",
    "completions bash",
    "demo",
];

fn tools(result: &str) -> [(&'static str, &'static str, Value); 8] {
    [
        ("search", "search_operations", json!({"query": "create a widget"})),
        ("describe", "describe_operation", json!({"operation": "create0"})),
        ("read call", "call_read_operation", json!({"operation": "list0"})),
        ("read call with jq", "call_read_operation", json!({"operation": "list0", "jq": "length"})),
        ("write call", "call_operation", json!({"operation": "create0", "arguments": {"title": "Hello"}})),
        ("read_result", "read_result", json!({"result": result, "offset": 1})),
        ("run_script", "run_script", json!({"code": SCRIPT})),
        ("run_script with no call", "run_script", json!({"code": "return 1"})),
    ]
}

/// What is done with each of the awkward bodies. `--format csv` refuses some.
const ON_AWKWARD_BODIES: [&str; 5] = [
    "call api.json list0",
    "call api.json list0 --jq length",
    "call api.json list0 --json",
    "call api.json list0 --format csv",
    "run api.json script.js",
];

fn main() {
    let mut table = Table::new(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    for (name, resources, records) in SIZES {
        let (list, api) = (bodies::list(records), documents::openapi("/", resources).to_string());
        let (operations, document_kb, list_kb) = (5 * resources, api.len() >> 10, list.len() >> 10);
        println!("{name}: {operations} operations in {document_kb} KB, responses of {list_kb} KB");
        let upstream = Upstream::new(move |request| match (&*request.method, request.path()) {
            ("GET", "/things0") => Sent::bytes("application/json", list.clone()),
            ("GET", "/v3/api-docs") => Sent::bytes("application/json", api.clone()),
            ("GET", _) => Sent::bytes("text/plain", "Not found").status(404),
            _ => Sent::json(bodies::record(0)),
        });
        let sandbox = inputs(&upstream.url(), resources);

        sandbox.run(&["call", "api.json", "create0", "--audit", "audit.jsonl"]).ok();
        let result = handle(&sandbox.run(&["call", "api.json", "list0", "--budget", "100"]).ok());
        for command in COMMANDS {
            let filled = command.replace("RESULT", &result).replace("APP", &upstream.url());
            table.time(command, || drop(run(&sandbox, &filled).ok()));
        }
        over_stdio(&mut table, &sandbox);
        over_http(&mut table, &sandbox);
        on_awkward_bodies(&mut table, records);
    }
    table.print(SIZES.map(|(name, ..)| name));
}

fn run(sandbox: &Sandbox, command: &str) -> Finished {
    sandbox.run(&command.split(' ').collect::<Vec<_>>())
}

fn inputs(server: &str, resources: usize) -> Sandbox {
    let (sandbox, api) = (Sandbox::new(), documents::openapi(server, resources));
    sandbox.write("api.json", api.to_string());
    sandbox.write("api.yaml", documents::yaml(&api, 0));
    sandbox.write("postman.json", documents::postman(server, resources).to_string());
    sandbox.write("api.har", documents::har(server, resources).to_string());
    sandbox.write("hide.toml", "[api.things]\nsource = 'api.json'\nhide = ['owner.login']\n");
    sandbox.write("script.js", SCRIPT);
    projects::write_all(&sandbox, resources);
    sandbox
}

fn on_awkward_bodies(table: &mut Table, records: usize) {
    for (name, media_type, body) in bodies::awkward(records) {
        let upstream = Upstream::new(move |_| Sent::bytes(media_type, body.clone()));
        let sandbox = Sandbox::new();
        sandbox.api(&upstream, json!({"/things": {"get": {"operationId": "list0"}}}));
        sandbox.write("script.js", SCRIPT);
        for command in ON_AWKWARD_BODIES {
            if !command.ends_with("csv") || run(&sandbox, command).code == Some(0) {
                table.time(&format!("body, {name}: {command}"), || drop(run(&sandbox, command).ok()));
            }
        }
    }
}

const SERVER: [&str; 6] = ["api.json", "--mode", "meta", "--scripts", "--rate-limit", "0"];

fn over_stdio(table: &mut Table, sandbox: &Sandbox) {
    for source in ["api.json", "api.yaml"] {
        let start = || drop(sandbox.mcp(&[source]).tools());
        table.time(&format!("stdio: cold start, {source}"), || {
            let _ = std::fs::remove_dir_all(sandbox.path().join("state/cache/documents"));
            start();
        });
        table.time(&format!("stdio: warm start, {source}"), start);
    }
    let mut client = sandbox.mcp(&SERVER);
    time_tools(table, "stdio", |tool, arguments| client.tool(tool, arguments).unwrap());
}

fn over_http(table: &mut Table, sandbox: &Sandbox) {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let arguments = [&["serve", "--listen", &address], &SERVER[..]].concat();
    let _server = Running(sandbox.command(&arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    while TcpStream::connect(&address).is_err() {
        std::thread::sleep(Duration::from_millis(20));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let http = apilens_http::Client::default();
    let client = http.get().unwrap();
    let text = |request: reqwest::RequestBuilder| {
        runtime.block_on(async { request.send().await?.error_for_status()?.text().await }).unwrap()
    };

    for path in ["/", "/?q=widget", "/operations/create0", "/llms.txt", "/openapi.json"] {
        table.time(&format!("http: GET {path}"), || drop(text(client.get(format!("http://{address}{path}")))));
    }
    table.time("discover", || drop(sandbox.run(&["discover", &format!("http://{address}")])));
    for command in ["search TEAM create a widget", "call TEAM list0", "run TEAM script.js"] {
        table.time(command, || drop(run(sandbox, &command.replace("TEAM", &format!("http://{address}"))).ok()));
    }
    let mut bridge = sandbox.mcp(&[&format!("http://{address}")]);
    time_tools(table, "stdio to TEAM", |tool, arguments| bridge.tool(tool, arguments).unwrap());
    time_tools(table, "http", |tool, arguments| {
        let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments, "_meta": meta}});
        let headers = [
            ("Accept", "application/json, text/event-stream"),
            ("MCP-Protocol-Version", "2026-07-28"),
            ("Mcp-Method", "tools/call"),
            ("Mcp-Name", tool),
        ];
        let request = client.post(format!("http://{address}/mcp")).json(&message);
        let answer = text(headers.into_iter().fold(request, |request, (name, value)| request.header(name, value)));
        assert!(answer.contains(r#""isError":false"#), "{answer}");
        answer
    });
}

fn time_tools(table: &mut Table, interface: &str, mut call: impl FnMut(&str, Value) -> String) {
    let result = handle(&call("call_operation", json!({"operation": "list0", "budget": 100})));
    for (name, tool, arguments) in tools(&result) {
        table.time(&format!("{interface}: {name}"), || drop(call(tool, arguments.clone())));
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}
