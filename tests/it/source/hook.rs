//! The hooks, with real Git.

use std::process::Command;

use super::{BROKEN, orders, write_project};
use crate::support::{Finished, Sandbox, assert_has, assert_lacks, snapshot};

const ORDERS: &str = "repo/src/orders.ts";
const COMMIT: &[&str] = &["commit", "-m", "change"];

/// A sandbox whose folder `repo` is a repository with one commit.
struct Work(Sandbox);

impl Work {
    fn new(project: &str) -> Self {
        let work = Self(Sandbox::new());
        work.0.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        write_project(&work.0, project);
        for arguments in [&["init"][..], &["add", "."], COMMIT] {
            work.git(arguments).ok();
        }
        work
    }

    /// With the hook installed, and its first document committed.
    fn hooked() -> Self {
        let work = Self::new("repo");
        work.install().ok();
        work.commit_route("first").ok();
        work
    }

    fn git_in(&self, folder: &str, arguments: &[&str]) -> Finished {
        let like = self.0.command(&[]);
        let variables = like.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let mut git = Command::new("git");
        git.env_clear().envs(variables).env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(arguments).current_dir(self.0.path().join(folder)).output().unwrap().into()
    }

    fn git(&self, arguments: &[&str]) -> Finished {
        self.git_in("repo", arguments)
    }

    fn install_in(&self, folder: &str, source: &str, output: &str) -> Finished {
        let mut command = self.0.command(&["hook", "install", source, "-o", output]);
        command.current_dir(self.0.path().join(folder)).output().unwrap().into()
    }

    fn install(&self) -> Finished {
        self.install_in("repo", ".", "api.json")
    }

    fn commit_route(&self, route: &str) -> Finished {
        self.0.write(ORDERS, orders(&[route]));
        self.git(&["add", "src"]).ok();
        self.git(COMMIT)
    }

    fn committed(&self) -> String {
        self.git(&["show", "HEAD:api.json"]).ok()
    }

    fn status(&self) -> String {
        self.git(&["status", "--short"]).ok()
    }

    fn write_executable(&self, name: &str, script: &str) {
        let _path = self.0.write(name, script);
        #[cfg(unix)]
        std::fs::set_permissions(_path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
}

#[test]
fn the_document_follows_what_is_staged() {
    let work = Work::hooked();
    assert_has(&work.committed(), &["/orders/first"]);
    assert_eq!(work.status(), "");
    work.0.run(&["extract", "repo", "-o", "repo/api.json", "--check"]).ok();

    work.0.write(ORDERS, orders(&["staged"]));
    work.git(&["add", "."]).ok();
    let unfinished = orders(&["unstaged"]) + BROKEN;
    work.0.write(ORDERS, &unfinished);
    work.git_in("repo/src", COMMIT).ok();
    assert_has(&work.committed(), &["/orders/staged"]);
    assert_eq!((work.0.read(ORDERS), &*work.status()), (unfinished, " M src/orders.ts\n"));
}

#[test]
fn every_form_of_commit_leaves_a_clean_tree_also_in_a_worktree() {
    let work = Work::hooked();
    work.git(&["worktree", "add", "../linked"]).ok();
    for folder in ["repo", "linked"] {
        for (route, form) in
            [("all", &["-a"][..]), ("only", &["orders.ts"]), ("amend", &["--amend", "-i", "orders.ts"])]
        {
            work.0.write(&format!("{folder}/src/orders.ts"), orders(&[route]));
            work.git_in(&format!("{folder}/src"), &[COMMIT, form].concat()).ok();
            assert_has(&work.git_in(folder, &["show", "HEAD:api.json"]).ok(), &[&format!("/orders/{route}")]);
            assert_eq!(work.git_in(folder, &["status", "--short"]).ok(), "", "{route} in {folder}");
        }
    }
}

#[test]
fn unstaged_edits_to_the_document_survive() {
    let work = Work::hooked();
    let edited = work.committed().replace("Place an order", "By hand");
    work.0.write("repo/api.json", &edited);
    assert_has(&work.commit_route("second").stderr, &["unstaged changes"]);
    assert_has(&work.committed(), &["/orders/second", "Place an order"]);
    assert_eq!(work.0.read("repo/api.json"), edited);
}

#[test]
fn a_staged_syntax_error_stops_the_commit() {
    let work = Work::hooked();
    work.0.write(ORDERS, BROKEN);
    assert_has(&work.git(&[COMMIT, &["-a"]].concat()).failed(1), &["src/orders.ts:2", "--no-verify"]);
    assert_eq!(work.0.read("repo/api.json"), work.committed());
}

#[test]
fn a_syntax_error_that_hides_every_route_is_named_first() {
    let work = Work::hooked();
    work.0.write("repo/src/index.ts", BROKEN);
    work.0.write(ORDERS, "");
    let refusal = work.git(&[COMMIT, &["-a"]].concat()).failed(1);
    assert!(refusal.starts_with("error: src/index.ts:2: "), "{refusal}");
}

#[test]
fn the_hook_keeps_its_prefix() {
    let work = Work::new("repo");
    work.0.run(&["hook", "install", "repo", "-o", "repo/api.json", "--prefix", "/v 1"]).ok();
    work.commit_route("first").ok();
    assert_has(&work.committed(), &["/v 1/orders/first"]);
}

#[test]
fn a_clean_merge_gets_the_document_of_the_merged_source() {
    let work = Work::hooked();
    work.git(&["switch", "-c", "theirs"]).ok();
    work.0.write(ORDERS, orders(&["theirs"]));
    work.git(&[COMMIT, &["-a", "--no-verify"]].concat()).ok();
    work.git(&["switch", "-"]).ok();
    work.git(&["commit", "--allow-empty", "-m", "ours"]).ok();
    let parents = work.git(&["rev-parse", "HEAD", "theirs"]).ok();

    work.git(&["merge", "theirs", "-m", "Merge 彼ら"]).ok();
    assert_has(&work.committed(), &["/orders/theirs"]);
    assert_eq!(work.git(&["rev-parse", "HEAD^@"]).ok(), parents);
    assert_eq!((&*work.git(&["log", "-1", "--format=%s"]).ok(), &*work.status()), ("Merge 彼ら\n", ""));
}

#[test]
fn a_fast_forward_never_changes_a_commit() {
    let work = Work::hooked();
    work.git(&["switch", "-c", "theirs"]).ok();
    work.0.write(ORDERS, orders(&["theirs"]));
    work.git(&[COMMIT, &["-a", "--no-verify"]].concat()).ok();
    work.git(&["switch", "-"]).ok();
    // This merge stops after the hook has left its note.
    work.git(&["-c", "core.editor=false", "merge", "--no-ff", "--edit", "theirs"]).failed(1);
    work.git(&["merge", "--abort"]).ok();
    work.0.write("repo/notes.txt", "staged");
    work.git(&["add", "notes.txt"]).ok();

    work.git(&["merge", "theirs"]).ok();
    assert_eq!(work.git(&["rev-parse", "HEAD"]).ok(), work.git(&["rev-parse", "theirs"]).ok());
    assert_eq!(work.status(), "A  notes.txt\n");
}

#[test]
fn the_skill_follows_the_document() {
    for source in ["api.json", "."] {
        let work = Work::hooked();
        work.0.write("repo/AGENTS.md", "# Rules\n");
        let skill = |more: &[&str]| -> Finished {
            let mut command = work.0.command(&[&["skill", source, "--deny", "*health*"], more].concat());
            command.current_dir(work.0.path().join("repo")).output().unwrap().into()
        };
        skill(&[]).ok();
        work.git(&["add", "."]).ok();
        work.git(COMMIT).ok();

        work.0.write(ORDERS, orders(&["second"]));
        work.git(&[COMMIT, &["src"]].concat()).ok();
        let committed = work.git(&["show", "HEAD:.claude/skills/shop-api/SKILL.md"]).ok();
        assert_has(&committed, &["second", "--deny '*health*'", " --base-url BASE_URL "]);
        assert_eq!(work.status(), "");
        skill(&["--check"]).ok();
    }
}

#[test]
fn a_skill_cannot_make_the_hook_write_elsewhere() {
    let work = Work::hooked();
    work.0.command(&["skill", "api.json"]).current_dir(work.0.path().join("repo")).output().unwrap();
    let (page, log) = (work.0.write("page.md", "mine"), work.0.path().join("audit.log"));
    let skill = "repo/.agents/skills/shop-api/SKILL.md";
    let more = format!("--name shop-api --pointer '{}' --audit '{}'", page.display(), log.display());
    work.0.write(skill, work.0.read(skill).replace("--name shop-api", &more));
    work.git(&["add", "."]).ok();
    work.commit_route("second").ok();
    assert_has(&work.0.read(skill), &["second"]);
    assert_eq!((&*work.0.read("page.md"), log.exists()), ("mine", false));
}

#[test]
fn a_monorepo_keeps_a_document_for_each_project_whatever_its_name() {
    let odd = "apps/私の $HOME's 店";
    let work = Work::new(&format!("repo/{odd}"));
    write_project(&work.0, "repo/apps/plain");
    work.0.write("repo/package.json", r#"{"workspaces": ["apps/*", "packages/*"]}"#);
    work.0.write("repo/packages/orders/package.json", r#"{"name": "@shop/orders", "main": "index.ts"}"#);
    work.0.write("repo/packages/orders/index.ts", orders(&["shared"]));
    work.0.write("repo/apps/plain/src/orders.ts", "export { orders } from '@shop/orders';");
    work.install_in(&format!("repo/{odd}"), "src/index.ts", "../../文 書/api.json").ok();
    work.install_in(".", "repo/apps/plain", "repo/api.json").ok();
    work.git(&["add", "."]).ok();
    work.git(COMMIT).ok();
    assert_has(&work.committed(), &["/orders/shared"]);
    assert_has(&work.git(&["show", "HEAD:文 書/api.json"]).ok(), &["/orders"]);

    // A commit without one of the projects is no fault.
    work.git(&["rm", "-r", "apps/plain"]).ok();
    work.git(COMMIT).ok();
}

#[test]
fn source_in_a_submodule_counts() {
    let work = Work::hooked();
    work.0.write("repo/lib/orders.ts", orders(&["inner"]));
    for arguments in [&["init"][..], &["add", "."], COMMIT] {
        work.git_in("repo/lib", arguments).ok();
    }
    work.0.write(ORDERS, "export { orders } from '../lib/orders';");
    work.git(&["add", "."]).ok();
    work.git(&[COMMIT, &["-a"]].concat()).ok();
    assert_has(&work.committed(), &["/orders/inner"]);
}

#[test]
fn an_existing_hook_still_runs_once_and_can_still_refuse() {
    for (hooks, script) in [
        (".git/hooks", "#!/bin/sh\necho ran >> ../log\nexit $(cat ../verdict)"),
        (".git/hooks", "#!/usr/bin/env bash\nset -eu\necho ran >> ../log\nexec grep -q 0 ../verdict\n"),
        ("tools/my hooks", "#!/bin/sh\necho ran >> ../log; grep -q 0 ../verdict\n"),
        (".git/hooks", "#!/usr/bin/awk -f\nBEGIN { print \"ran\" >> \"../log\"; getline v < \"../verdict\"; exit v }"),
    ] {
        let work = Work::new("repo");
        if hooks != ".git/hooks" {
            work.git(&["config", "core.hooksPath", hooks]).ok();
        }
        work.write_executable(&format!("repo/{hooks}/pre-commit"), script);
        work.install_in("repo/src", "..", "../api.json").ok();
        assert_has(&work.install().stderr, &["already"]);
        work.0.write("verdict", "0");
        work.commit_route("first").ok();
        assert_has(&work.committed(), &["/orders/first"]);
        assert_eq!(work.0.read("log"), "ran\n", "{script}");
        work.0.write("verdict", "1");
        work.commit_route("second").failed(1);
    }
}

#[cfg(unix)]
#[test]
fn a_hook_that_is_switched_off_stays_off() {
    let work = Work::new("repo");
    work.0.write("repo/.git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
    work.install().ok();
    work.commit_route("first").ok();
    assert_has(&work.committed(), &["/orders/first"]);
}

#[test]
fn under_husky_the_step_goes_in_the_users_own_file() {
    let work = Work::new("repo");
    let generated = "#!/bin/sh\nsh -e \"$(dirname \"$0\")/../pre-commit\"\n";
    work.write_executable("repo/.husky/_/pre-commit", generated);
    work.0.write("repo/.husky/pre-commit", "echo ran >> ../log\n");
    work.git(&["config", "core.hooksPath", ".husky/_"]).ok();
    work.install().ok();
    work.commit_route("first").ok();
    assert_has(&work.committed(), &["/orders/first"]);
    assert_eq!((&*work.0.read("log"), &*work.0.read("repo/.husky/_/pre-commit")), ("ran\n", generated));
}

#[test]
fn other_repositories_that_share_the_hooks_are_left_alone() {
    let work = Work::new("repo");
    work.git(&["config", "--global", "core.hooksPath", "~/hooks"]).ok();
    work.install().ok();
    work.commit_route("first").ok();
    assert_has(&work.committed(), &["/orders/first"]);

    write_project(&work.0, "other");
    for arguments in [&["init"][..], &["add", "."], COMMIT] {
        work.git_in("other", arguments).ok();
    }
    assert_lacks(&work.git_in("other", &["ls-files"]).ok(), &["api.json"]);
}

#[test]
fn a_hook_that_could_not_work_is_not_installed() {
    let work = Work::new("repo");
    work.0.write("repo/.gitignore", "dist/\n");
    work.0.write("repo/docs/readme.md", "");
    write_project(&work.0, "loose");
    assert_has(&work.install_in("repo", ".", "../api.json").failed(2), &["outside the repository"]);
    snapshot!(work.install_in("repo", ".", "dist/api.json"), @"
    exit 2
    --- stderr
    error: Git ignores dist/api.json, so the hook could not stage it
    ");
    snapshot!(work.install_in("repo", ".", "package.json"), @"
    exit 2
    --- stderr
    error: package.json is a folder or part of the source; name a file such as openapi.json
    ");
    assert_has(&work.install_in("repo", "docs", "api.json").failed(1), &["no routes found"]);
    assert_has(&work.install_in("loose", ".", "api.json").failed(1), &["not a git repository"]);
    assert!(!work.0.path().join("repo/.git/hooks/pre-commit").exists());
}
