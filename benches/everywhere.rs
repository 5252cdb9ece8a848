//! Times every command and tool, on the command line and over stdio and HTTP, on generated inputs of three sizes.
//!
//! `cargo bench --bench everywhere [-- WORD]` prints the median of each row whose name holds WORD. The last column is
//! the time on ten times the usual input over the time on the usual one, so above 10 a row grows faster than its input.

#[expect(dead_code, unused_imports, unused_macros, reason = "the tests use the rest")]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde_json::{Value, json};
use support::{Sandbox, Sent, Upstream, document, handle};

/// Resources, which have five operations each, and records in a response.
const SIZES: [(&str, usize, usize); 3] = [("small", 2, 3), ("usual", 200, 1_000), ("ten times", 2_000, 10_000)];
const TIME_PER_ROW: Duration = Duration::from_millis(600);
const SCRIPT: &str = "return (await call('list0')).length";

const COMMANDS: [&str; 25] = [
    "search api.json create a widget",
    "search api.yaml create a widget",
    "describe api.json create0",
    "call api.json list0",
    "call api.json list0 --jq length",
    "call api.json list0 --fields id,title",
    "call api.json list0 --format csv",
    "call api.json list0 --raw",
    "call api.json list0 --mock",
    "call api.json create0 title=Hello",
    "read RESULT --offset 1",
    "run api.json script.js",
    "dump-operations api.json --detail",
    "dump-tools api.json --mode direct --format mcp",
    "dump-tools api.json --mode direct --format openai --strict",
    "cost api.json",
    "lint api.json",
    "stats",
    "extract project",
    "search project create a widget",
    "publish api.json -o site --public-url https://example.com",
    "skill api.json",
    "install api.json --client cursor --dry-run",
    "completions bash",
    "demo",
];

fn tools(result: &str) -> [(&'static str, &'static str, Value); 7] {
    [
        ("search", "search_operations", json!({"query": "create a widget"})),
        ("describe", "describe_operation", json!({"operation": "create0"})),
        ("read call", "call_read_operation", json!({"operation": "list0"})),
        ("read call with jq", "call_read_operation", json!({"operation": "list0", "jq": "length"})),
        ("write call", "call_operation", json!({"operation": "create0", "arguments": {"title": "Hello"}})),
        ("read_result", "read_result", json!({"result": result, "offset": 1})),
        ("run_script", "run_script", json!({"code": SCRIPT})),
    ]
}

fn main() {
    let mut table =
        Table { filter: std::env::args().skip(1).find(|word| !word.starts_with('-')), rows: IndexMap::new() };
    for (name, resources, records) in SIZES {
        let body = json!((0..records).map(record).collect::<Vec<_>>()).to_string();
        let size = body.len();
        let upstream = Upstream::new(move |request| match &*request.method {
            "GET" => Sent::bytes("application/json", body.clone()),
            _ => Sent::json(record(0)),
        });
        let sandbox = inputs(&upstream, resources);
        println!(
            "{name}: {} operations in {} KB, responses of {} KB",
            5 * resources,
            sandbox.read("api.json").len() >> 10,
            size >> 10
        );

        let result = handle(&sandbox.run(&["call", "api.json", "list0", "--budget", "100"]).ok());
        for command in COMMANDS {
            let filled = command.replace("RESULT", &result);
            table.time(command, || drop(sandbox.run(&filled.split(' ').collect::<Vec<_>>()).ok()));
        }
        over_stdio(&mut table, &sandbox);
        over_http(&mut table, &sandbox);
    }
    table.print();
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

struct Table {
    filter: Option<String>,
    rows: IndexMap<String, Vec<Duration>>,
}

impl Table {
    fn time(&mut self, name: &str, mut work: impl FnMut()) {
        if self.filter.as_ref().is_some_and(|word| !name.contains(word)) {
            return;
        }
        work();
        let (began, mut times) = (Instant::now(), vec![]);
        while times.len() < 3 || began.elapsed() < TIME_PER_ROW && times.len() < 200 {
            let start = Instant::now();
            work();
            times.push(start.elapsed());
        }
        times.sort();
        self.rows.entry(name.into()).or_default().push(times[times.len() / 2]);
    }

    fn print(&self) {
        println!("\n{:<60}{:>10}{:>10}{:>10}{:>8}", "ms", SIZES[0].0, SIZES[1].0, SIZES[2].0, "growth");
        for (name, times) in &self.rows {
            let cells: String = times.iter().map(|time| format!("{:>10.2}", time.as_secs_f64() * 1e3)).collect();
            println!("{name:<60}{cells}{:>8.1}", times[2].div_duration_f64(times[1]));
        }
    }
}

fn record(id: usize) -> Value {
    json!({
        "id": id, "title": format!("Crash number {id} when saving a file"), "state": (["open", "closed"][id % 2]),
        "url": format!("https://api.example.com/widgets/{id}"), "owner": {"login": format!("user{}", id % 50), "admin": false},
        "created_at": format!("2026-08-{:02}T09:14:02Z", 1 + id % 28), "closed_at": null, "body": "Steps to reproduce. ".repeat(1 + id % 9),
    })
}

/// The same API as JSON, as YAML and as a Hono project.
fn inputs(upstream: &Upstream, resources: usize) -> Sandbox {
    const NOUNS: [&str; 10] =
        ["widget", "invoice", "parcel", "ticket", "member", "device", "branch", "report", "coupon", "sensor"];
    let sandbox = Sandbox::new();
    let (mut api, mut imports, mut mounts) = (document(&upstream.url(), json!({})), String::new(), String::new());
    for n in 0..resources {
        let noun = format!("{} of kind {}", NOUNS[n % 10], n / 10);
        let fields = (0..12).map(|field| (format!("field_{field}"), json!({"type": "string", "description": format!("Detail {field} of the {noun}, as its owner gave it.")})));
        api["components"]["schemas"][format!("R{n}")] =
            json!({"properties": fields.chain([("title".into(), json!({"type": "string"}))]).collect::<Value>()});
        let content =
            json!({"content": {"application/json": {"schema": {"$ref": format!("#/components/schemas/R{n}")}}}});
        for (path, method, verb) in [
            ("", "get", "list"),
            ("", "post", "create"),
            ("/{id}", "get", "get"),
            ("/{id}", "patch", "update"),
            ("/{id}", "delete", "delete"),
        ] {
            let mut operation = json!({
                "operationId": format!("{verb}{n}"), "summary": format!("{verb} a {noun}"), "tags": [format!("group{}", n / 5)],
                "description": format!("Use this to {verb} a {noun}. It needs the right scope. ").repeat(4), "responses": {"200": content},
            });
            if matches!(method, "post" | "patch") {
                operation["requestBody"] = content.clone();
            }
            api["paths"][format!("/things{n}{path}")][method] = operation;
        }
        let routes = "const Input = z.object({ title: z.string().max(80), state: z.enum(['open', 'closed']) })\n\
            export const app = new Hono().get('/', (c) => c.json({ items: [] }))\n\
            .post('/', async (c) => c.json({ item: Input.parse(await c.req.json()) }, 201))\n\
            .get('/:id', (c) => c.json({ id: c.req.param('id') })).delete('/:id', (c) => c.body(null, 204))\n\
            .patch('/:id', async (c) => c.json(Input.partial().parse(await c.req.json())))\n";
        sandbox.write(
            &format!("project/src/r{n}.ts"),
            format!("import {{ Hono }} from 'hono'\nimport {{ z }} from 'zod'\n{routes}"),
        );
        imports += &format!("import {{ app as r{n} }} from './r{n}'\n");
        mounts += &format!("app.route('/widgets{n}', r{n})\n");
    }
    sandbox.write(
        "project/src/index.ts",
        format!("import {{ Hono }} from 'hono'\n{imports}const app = new Hono()\n{mounts}export default app\n"),
    );
    sandbox.write("api.json", api.to_string());
    sandbox.write("api.yaml", yaml(&api, 0));
    sandbox.write("script.js", SCRIPT);
    sandbox
}

fn yaml(value: &Value, indent: usize) -> String {
    let Some(members) = value.as_object().filter(|members| !members.is_empty()) else { return value.to_string() };
    members
        .iter()
        .map(|(key, value)| format!("\n{}{}: {}", " ".repeat(indent), json!(key), yaml(value, indent + 2)))
        .collect()
}
