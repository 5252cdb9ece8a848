//! A small MCP client over stdio that shows exactly what is on the wire.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

pub struct Client {
    child: Child,
    messages: Receiver<Value>,
    last_id: u64,
    /// What a 2026-07-28 client sends with every request.
    meta: Option<Value>,
    /// The result of `initialize` or `server/discover`.
    pub greeting: Value,
}

impl Client {
    /// A client of 2025-11-25, which opens with a handshake.
    pub fn legacy(command: Command, capabilities: Value) -> Self {
        let mut client = Self::spawn(command, None);
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}});
        client.greeting = client.request("initialize", hello)["result"].take();
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    /// A client of 2026-07-28.
    pub fn modern(command: Command, capabilities: Value) -> Self {
        let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": capabilities});
        let mut client = Self::spawn(command, Some(meta));
        client.greeting = client.request("server/discover", json!({}))["result"].take();
        client
    }

    fn spawn(mut command: Command, meta: Option<Value>) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            lines.map(|line| serde_json::from_str(&line).unwrap()).try_for_each(|message| sender.send(message))
        });
        Self { child, messages, last_id: 0, meta, greeting: Value::Null }
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    /// The next message of any kind.
    #[track_caller]
    pub fn receive(&mut self) -> Value {
        self.messages.recv_timeout(Duration::from_secs(120)).expect("the server said nothing more")
    }

    /// Sends a request without waiting, and gives its id.
    pub fn start(&mut self, method: &str, mut params: Value) -> u64 {
        self.last_id += 1;
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    /// The whole response message.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start(method, params);
        loop {
            let message = self.receive();
            if message["id"] == id && message.get("method").is_none() {
                return message;
            }
        }
    }

    pub fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.request("tools/list", json!({}))["result"]["tools"].take()).unwrap()
    }

    /// A tool's text: `Err` when the result is an error.
    #[track_caller]
    pub fn tool(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let response = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        let Some(text) = response["result"]["content"][0]["text"].as_str() else { panic!("no text in {response}") };
        if response["result"]["isError"] == true { Err(text.into()) } else { Ok(text.into()) }
    }

    #[track_caller]
    pub fn call(&mut self, operation: &str, arguments: Value) -> Result<String, String> {
        self.tool("call_operation", json!({"operation": operation, "arguments": arguments}))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
