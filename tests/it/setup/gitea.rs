//! A real Gitea on loopback. `APILENS_GITEA` names its executable; `.ci/install` installs one.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use regex_lite::Regex;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::{Browser, request};
use crate::support::{Finished, Sandbox, free_port, wait_for};

pub const USER: &str = "demo";
const PASSWORD: &str = "demo-pass-1";

/// Stops when it is dropped.
pub struct Gitea {
    /// With no slash at the end.
    pub url: String,
    /// An access token of [`USER`], who is an administrator.
    pub token: String,
    process: Child,
    _home: Sandbox,
}

impl Gitea {
    /// An empty server. `settings` are further sections of its `app.ini`.
    pub fn start(settings: &str) -> Self {
        let program = std::env::var_os("APILENS_GITEA").expect("APILENS_GITEA must name the gitea executable");
        let home = Sandbox::new();
        let port = free_port();
        let url = format!("http://127.0.0.1:{port}");
        let ini = format!(
            "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {url}/\nDISABLE_SSH = true\n\
             OFFLINE_MODE = true\n[database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\nPATH = gitea.db\n\
             [security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n{settings}"
        );
        home.write("app.ini", ini);
        // A copy, since the user that it runs as may not reach the original. Writing it from another process keeps
        // the children of parallel tests from inheriting the open file, which would make it too busy to run.
        #[cfg(unix)]
        let program = {
            let copy = home.path().join("gitea");
            assert!(Command::new("cp").arg(program).arg(&copy).status().unwrap().success());
            copy
        };
        let gitea = |arguments: &str| command(program.as_ref(), home.path(), arguments);

        Finished::from(gitea("migrate").output().unwrap()).ok();
        let user = format!("--username {USER} --password {PASSWORD} --email demo@example.com");
        let created =
            gitea(&format!("admin user create --admin {user} --must-change-password=false --access-token")).output();
        let token = Finished::from(created.unwrap()).ok().split_whitespace().last().unwrap().into();
        let process = gitea("web").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let gitea = Self { url, token, process, _home: home };
        wait_for("Gitea", || request("GET", &gitea.address("/api/v1/version"), "", "").is_ok());
        gitea
    }

    /// The URL of its Swagger 2 document.
    pub fn document(&self) -> String {
        self.address("/swagger.v1.json").into()
    }

    /// Calls the API directly, and checks for success. `path` follows `/api/v1`.
    #[track_caller]
    pub fn api(&self, method: &str, path: &str, body: Value) -> Value {
        let headers = format!("Authorization: Bearer {}\r\nContent-Type: application/json\r\n", self.token);
        let (head, body) =
            request(method, &self.address(&format!("/api/v1{path}")), &headers, &body.to_string()).unwrap();
        assert!(head.starts_with("HTTP/1.0 2"), "{method} {path}: {head}\n{body}");
        serde_json::from_str(&body).unwrap_or_default()
    }

    /// Makes a repository with issues numbered from 1, of which the first and every seventh after it are closed.
    pub fn add_repository(&self, name: &str, issues: usize) {
        self.api("POST", "/user/repos", json!({"name": name}));
        for number in 1..=issues {
            let issue = json!({"title": format!("Checkout fails at step {number}"), "closed": number % 7 == 1});
            self.api("POST", &format!("/repos/{USER}/{name}/issues"), issue);
        }
    }

    /// Registers a public OAuth client, which must use PKCE, and gives its id.
    pub fn add_client(&self) -> String {
        let client =
            json!({"name": "apilens", "confidential_client": false, "redirect_uris": ["http://127.0.0.1/callback"]});
        self.api("POST", "/user/applications/oauth2", client)["client_id"].as_str().unwrap().into()
    }

    /// Does what a person does with a login's address: signs in and agrees.
    pub fn approve(&self, authorization: &Url) {
        let mut browser = Browser::default();
        let page = browser.open(&self.address("/user/login"));
        let fields = [("user_name", USER), ("password", PASSWORD)];
        browser.send("POST", &self.address("/user/login"), &filled_in(&page, &fields));
        let page = browser.open(authorization);
        let page = browser.send("POST", &self.address("/login/oauth/grant"), &filled_in(&page, &[("granted", "true")]));
        assert!(page.contains("You can close this page"), "{page}");
    }

    fn address(&self, path: &str) -> Url {
        format!("{}{path}", self.url).parse().unwrap()
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn command(program: &Path, home: &Path, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.arg("-w").arg(home).arg("-c").arg(home.join("app.ini")).args(arguments.split(' '));
    command.current_dir(home).env("HOME", home).env("USER", "nobody").stdin(Stdio::null());
    // Gitea refuses to run as root.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        use std::os::unix::process::CommandExt;
        const NOBODY: u32 = 65534;
        if program.metadata().unwrap().uid() == 0 {
            [home, &home.join("app.ini")].iter().for_each(|path| chown(path, Some(NOBODY), None).unwrap());
            command.uid(NOBODY).gid(NOBODY);
        }
    }
    command
}

/// A page's hidden fields and these, as a form's body.
fn filled_in(page: &str, fields: &[(&str, &str)]) -> String {
    let hidden = Regex::new(r#"<input type="hidden" name="([^"]+)" value="([^"]*)""#).unwrap();
    let hidden = hidden.captures_iter(page).map(|field| (field[1].to_owned(), field[2].to_owned()));
    form_urlencoded::Serializer::new(String::new()).extend_pairs(hidden).extend_pairs(fields).finish()
}
