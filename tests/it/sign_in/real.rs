//! Signatures, as servers that others wrote check them. `.ci/install` installs those.

use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use regex_lite::Regex;
use serde_json::{Value, json};

use super::{SECRET, secured};
use crate::support::{Finished, Sandbox, assert_has, free_port, wait_for};

/// Stops when it is dropped.
struct Running(Child);

impl Running {
    fn on(port: u16, command: &mut Command) -> Self {
        let running = Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        wait_for("the server", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        running
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn program(variable: &str, sandbox: &Sandbox) -> Command {
    let mut command = Command::new(std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} must be set")));
    command.current_dir(sandbox.path()).env_clear().env("HOME", sandbox.path());
    command
}

fn parameters(location: &str, names: &[&str]) -> Vec<Value> {
    names.iter().map(|name| json!({"name": name, "in": location, "required": location == "path"})).collect()
}

fn signed(sandbox: &Sandbox, (id, secret): (&str, &str), service: &str, words: &[&str]) -> Finished {
    let variables = [("AWS_ACCESS_KEY_ID", id), ("AWS_SECRET_ACCESS_KEY", secret)];
    sandbox.run_with(
        &variables,
        &[&["call", "api.json"], words, &["--aws-sigv4", &format!("us-east-1:{service}")]].concat(),
    )
}

#[test]
#[ignore = "needs Python with CherryPy"]
fn cherrypy_accepts_digest() {
    let (sandbox, port) = (Sandbox::new(), free_port());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/sign_in/digest_server.py");
    let _server = Running::on(port, program("APILENS_SDK_PYTHON", &sandbox).args([script, &port.to_string(), SECRET]));
    let note = parameters("query", &["note"]);
    let paths = json!({"/hive": {"parameters": note, "get": {"operationId": "look"}, "post": {"operationId": "feed"}}});
    for scheme in [json!({"type": "http", "scheme": "digest"}), Value::Null] {
        sandbox.write("api.json", secured(&format!("http://127.0.0.1:{port}"), paths.clone(), scheme).to_string());
        let mut client = sandbox.mcp(&["api.json", "--basic-auth", &format!("ann:{SECRET}")]);
        assert_has(&client.tool("feed", json!({"note": "wax & é"})).unwrap(), &["ann may POST", "wax & é"]);
        assert_has(&client.tool("look", json!({})).unwrap(), &["ann may GET"]);
        let wrong = sandbox.run(&["call", "api.json", "look", "--basic-auth", "ann:mistyped"]);
        assert_has(&wrong.stdout, &["401", "the API rejected the credentials"]);
    }
}

#[test]
#[ignore = "needs SeaweedFS"]
fn seaweedfs_accepts_signatures_for_s3() {
    let sandbox = Sandbox::new();
    let keys = json!([{"accessKey": "SAMPLEKEY", "secretKey": SECRET}]);
    sandbox.write(
        "users.json",
        json!({"identities": [{"name": "ann", "credentials": keys, "actions": ["Admin"]}]}).to_string(),
    );
    let port = free_port();
    let mut weed = program("APILENS_SEAWEEDFS", &sandbox);
    weed.args("server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -filer -s3 -s3.config=users.json".split(' '));
    weed.args([
        "-master.telemetry=false",
        "-s3.port.iceberg=0",
        "-master.volumeSizeLimitMB=8",
        &format!("-s3.port={port}"),
    ]);
    for name in [
        "master.port",
        "volume.port",
        "filer.port",
        "master.port.grpc",
        "volume.port.grpc",
        "filer.port.grpc",
        "s3.port.grpc",
    ] {
        weed.arg(format!("-{name}={}", free_port()));
    }
    let _server = Running::on(port, &mut weed);

    let text = json!({"content": {"text/plain": {"schema": {"type": "string"}}}});
    let paths = json!({
        "/{bucket}": {
            "parameters": parameters("path", &["bucket"]),
            "put": {"operationId": "create"},
            "get": {"operationId": "list", "parameters": parameters("query", &["prefix", "list-type"])},
        },
        "/{bucket}/{key}": {
            "parameters": parameters("path", &["bucket", "key"]),
            "put": {"operationId": "store", "requestBody": text, "parameters": parameters("header", &["x-amz-meta-by"])},
            "get": {"operationId": "load"},
        },
    });
    sandbox.write("api.json", secured(&format!("http://127.0.0.1:{port}"), paths, Value::Null).to_string());
    let call = |words: &[&str]| signed(&sandbox, ("SAMPLEKEY", SECRET), "s3", &[words, &["bucket=hives"]].concat());
    call(&["create"]).ok();
    for key in ["key=plain.txt", "key=north/wax & honey (2)+é:100%.txt"] {
        call(&["store", key, "body=nine frames", "x-amz-meta-by=ann  and bob"]).ok();
        assert_eq!(call(&["load", key, "--raw"]).ok(), "nine frames");
    }
    assert_has(&call(&["list", "prefix=north/wax & h", "list-type=2", "--raw"]).ok(), &["honey (2)+é:100%.txt"]);
    let wrong = signed(&sandbox, ("SAMPLEKEY", "mistyped"), "s3", &["list", "bucket=hives"]);
    assert_has(&wrong.stdout, &["403", "SignatureDoesNotMatch"]);
}

#[test]
#[ignore = "needs Python with moto"]
fn moto_accepts_signatures_for_other_services() {
    let (sandbox, port) = (Sandbox::new(), free_port());
    let mut moto = program("APILENS_SDK_PYTHON", &sandbox);
    // It checks every request after the three that make a user.
    moto.env("INITIAL_NO_AUTH_ACTION_COUNT", "3").env("AWS_EC2_METADATA_DISABLED", "true");
    let _server = Running::on(port, moto.args(["-m", "moto.server", "-H", "127.0.0.1", "-p", &port.to_string()]));
    // It takes the query of a request with no body for its body, so each of these has one.
    let body = |media_type: &str| json!({"content": {media_type: {"schema": {"type": "object"}}}});
    let (form, note) = (body("application/x-www-form-urlencoded"), parameters("query", &["note"]));
    let (object, arn) = (body("application/json"), parameters("path", &["arn"]));
    let paths = json!({
        "/": {"post": {"operationId": "post", "requestBody": form, "parameters": note}},
        "/2017-03-31/tags/{arn}": {"post": {"operationId": "tag", "requestBody": object, "parameters": arn}},
    });
    sandbox.write("api.json", secured(&format!("http://127.0.0.1:{port}"), paths, Value::Null).to_string());
    let iam = |keys: (&str, &str), words: &[&str]| {
        signed(&sandbox, keys, "iam", &[words, &["UserName=ann", "--raw"]].concat())
    };

    let policy = json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]});
    let unchecked = ("NOKEY", SECRET);
    iam(unchecked, &["post", "Action=CreateUser"]).ok();
    let arguments = json!({"Action": "PutUserPolicy", "PolicyName": "all", "PolicyDocument": policy.to_string()});
    iam(unchecked, &["post", &arguments.to_string()]).ok();
    let made = iam(unchecked, &["post", "Action=CreateAccessKey"]).ok();
    let element = |name: &str| Regex::new(&format!("<{name}>([^<]+)")).unwrap().captures(&made).unwrap()[1].to_owned();
    let (id, secret) = (element("AccessKeyId"), element("SecretAccessKey"));
    let (right, wrong) = ((&*id, &*secret), (&*id, "mistyped"));
    let get_user = ["post", "Action=GetUser", "note=wax & é"];
    assert_has(&iam(right, &get_user).ok(), &["user/ann"]);
    assert_has(&iam(wrong, &get_user).stdout, &["SignatureDoesNotMatch"]);
    // Outside S3, a path that is escaped is signed escaped twice.
    let tag = ["tag", "arn=arn:aws:lambda:us-east-1:123456789012:function:hive", r#"Tags:={"by": "ann"}"#];
    assert_has(&signed(&sandbox, right, "lambda", &tag).stdout, &["Function not found"]);
    assert_has(&signed(&sandbox, wrong, "lambda", &tag).stdout, &["SignatureDoesNotMatch"]);
}
