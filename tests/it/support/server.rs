//! A running `apilens serve`, and a client that sends exactly the headers that a test gives.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::Sandbox;

const PATIENCE: Duration = Duration::from_secs(120);

pub type Headers<'a> = &'a [(&'a str, &'a str)];

pub struct Server {
    pub child: Child,
    pub address: String,
    logs: Receiver<String>,
}

pub struct Answer {
    pub status: u16,
    headers: Vec<(String, String)>,
    body: BufReader<TcpStream>,
}

impl Server {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        Self::start_with(sandbox, &[], arguments)
    }

    pub fn start_with(sandbox: &Sandbox, variables: &[(&str, &str)], arguments: &[&str]) -> Self {
        let mut command = sandbox.command(&[&["serve", "--listen", "127.0.0.1:0"], arguments].concat());
        let mut child = command.envs(variables.iter().copied()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let (sender, logs) = channel();
        std::thread::spawn(move || lines.into_iter().try_for_each(|line| sender.send(line)));
        let mut server = Self { child, address: String::new(), logs };
        let started: Value = serde_json::from_str(server.logs_until("\"url\"").last().unwrap()).unwrap();
        server.address = started["url"].as_str().unwrap().replace("http://", "");
        server
    }

    /// The lines that have not been read yet, up to the first that holds `text`.
    #[track_caller]
    pub fn logs_until(&self, text: &str) -> Vec<String> {
        let mut lines: Vec<String> = vec![];
        while lines.last().is_none_or(|last| !last.contains(text)) {
            lines.push(self.logs.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no {text} in {lines:#?}")));
        }
        lines
    }

    /// The lines that have not been read yet, once the server has ended.
    #[cfg(unix)]
    pub fn logs_to_end(&self) -> Vec<String> {
        self.logs.iter().collect()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// HTTP/1.0, so that a body simply ends with its connection.
    pub fn send(&self, method: &str, path: &str, headers: Headers, body: &str) -> Answer {
        let host = [("Host", &*self.address)].into_iter().filter(|_| headers.iter().all(|(name, _)| *name != "Host"));
        let headers: String =
            host.chain(headers.iter().copied()).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let request = format!("{method} {path} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();

        let mut body = BufReader::new(stream);
        let mut lines = (&mut body).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let status = lines.next().unwrap().split(' ').nth(1).unwrap().parse().unwrap();
        let headers = lines.filter_map(|line| line.split_once(": ").map(|(name, value)| (name.into(), value.into())));
        Answer { status, headers: headers.collect(), body }
    }

    pub fn get(&self, path: &str, headers: Headers) -> Answer {
        self.send("GET", path, headers, "")
    }

    /// A message as clients before 2026-07-28 post it.
    pub fn post(&self, mut message: Value, headers: Headers) -> Answer {
        message["jsonrpc"] = "2.0".into();
        let usual = [("Content-Type", "application/json"), ("Accept", "application/json, text/event-stream")];
        self.send("POST", "/mcp", &[&usual, headers].concat(), &message.to_string())
    }

    /// A request of 2026-07-28.
    pub fn request(&self, method: &str, mut params: Value, headers: Headers) -> Answer {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        });
        let mut all = vec![("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", method)];
        all.extend(params["name"].as_str().map(|name| ("Mcp-Name", name)));
        self.post(json!({"id": 1, "method": method, "params": params}), &[&all, headers].concat())
    }

    /// A tool's text: `Err` when the result is an error.
    #[track_caller]
    pub fn tool(&self, name: &str, arguments: Value, headers: Headers) -> Result<String, String> {
        tool_text(&self.request("tools/call", json!({"name": name, "arguments": arguments}), headers).json())
    }

    /// The handshake of 2025-11-25.
    pub fn initialize(&self, capabilities: Value, headers: Headers) -> Answer {
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}});
        self.post(json!({"id": 0, "method": "initialize", "params": hello}), headers)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Answer {
    /// Every value of a header, by its lower-case name.
    pub fn header(&self, name: &str) -> String {
        let values = self.headers.iter().filter(|(own, _)| own == name).map(|(_, value)| &**value);
        values.collect::<Vec<_>>().join(", ")
    }

    pub fn text(mut self) -> String {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        text
    }

    #[track_caller]
    pub fn json(self) -> Value {
        let (status, text) = (self.status, self.text());
        assert_eq!(status, 200, "{text}");
        serde_json::from_str(&text).unwrap()
    }

    /// The next line that holds JSON.
    pub fn json_line(&mut self) -> Value {
        (&mut self.body).lines().find_map(|line| serde_json::from_str(&line.unwrap()).ok()).expect("the stream ended")
    }

    /// The next message of an event stream.
    pub fn event(&mut self) -> Value {
        let mut lines = (&mut self.body).lines().map(Result::unwrap);
        lines.find_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok()).expect("the stream ended")
    }
}

#[track_caller]
pub fn tool_text(response: &Value) -> Result<String, String> {
    let Some(text) = response["result"]["content"][0]["text"].as_str() else { panic!("no text in {response}") };
    if response["result"]["isError"] == true { Err(text.into()) } else { Ok(text.into()) }
}
