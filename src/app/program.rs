//! How a host's settings or a Git hook start this program, also after its package manager has tidied up.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use apilens_store::Home;

use super::files;

/// By name if others share the file and that works here, or else by a path. Call [`keep`] before it is written down.
pub fn command(is_shared: bool) -> Result<String> {
    let (program, real) = running()?;
    if is_in_runners_cache(&real) {
        return files::text(lasting_copy()?);
    }
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&folders).map(|folder| folder.join(file_name())).find(|found| found.is_file());
    let on_path = on_path.filter(|found| found.is_absolute()).and_then(|link| Some((link.canonicalize().ok()?, link)));
    match on_path {
        Some((found, _)) if is_shared && (found == real || launches(&found, &real)) => Ok("apilens".into()),
        // A package manager's link outlives the version that it leads to.
        Some((found, link)) if found == real => files::text(link),
        _ => files::text(program),
    }
}

/// Puts the program where [`command`] says that it is, if it now runs from a folder that will not last.
pub fn keep() -> Result<()> {
    let (_, real) = running()?;
    if !is_in_runners_cache(&real) {
        return Ok(());
    }
    let copy = lasting_copy()?;
    // The data folder may be new, and is for its owner only.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(std::fs::DirBuilder::new().recursive(true), 0o700)
        .create(Home::locate()?.data())?;
    let content = fs_err::read(&real)?;
    if files::read(&copy)?.as_ref() != Some(&content) {
        files::replace(&copy, &content)?;
        tracing::info!("Copied apilens to {}, since it ran from a package manager's cache.", copy.display());
    }
    #[cfg(unix)]
    fs_err::set_permissions(&copy, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

/// This program's path as the system gives it, and with its links followed.
fn running() -> Result<(PathBuf, PathBuf)> {
    let program = std::env::current_exe().context("cannot find this program")?;
    let real = program.canonicalize().context("cannot find this program")?;
    Ok((program, real))
}

fn file_name() -> String {
    format!("apilens{EXE_SUFFIX}")
}

/// Each version has its own, so that a server that is running never meets a worker of another version.
fn lasting_copy() -> Result<PathBuf> {
    let folder = Home::locate()?.data().join("programs").join(env!("CARGO_PKG_VERSION"));
    Ok(std::path::absolute(folder.join(file_name()))?)
}

/// Whether `script` is the npm package's launcher, with `program` among its dependencies.
fn launches(script: &Path, program: &Path) -> bool {
    script.ends_with("apilens-mcp/launcher.js")
        && script.ancestors().nth(2).is_some_and(|modules| program.starts_with(modules))
}

/// Whether the path leads through a folder of npx, `pnpm dlx`, `yarn dlx`, bunx, uvx or `pipx run`.
fn is_in_runners_cache(program: &Path) -> bool {
    let names: Vec<_> = program.iter().map(|name| name.to_string_lossy().to_lowercase()).collect();
    names.array_windows().any(|[outer, inner]| {
        let is_cache = |name: &str| matches!(name, ".cache" | "cache" | "caches");
        matches!(inner.as_str(), "_npx" | "dlx")
            || ["dlx-", "bunx-", "archive-v", "environments-v"].iter().any(|start| inner.starts_with(start))
            || is_cache(outer) && matches!(inner.as_str(), "pipx" | "uv")
            || is_cache(inner) && matches!(outer.as_str(), "pipx" | "uv")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runners_cache_is_told_from_an_installation() {
        for (folder, is_cache) in [
            ("/home/ann/.npm/_npx/acf15704/node_modules/apilens-mcp-linux-x64", true),
            ("/home/ann/.cache/pnpm/dlx/5f1c/19a-2b/node_modules/.pnpm/apilens-mcp-linux-x64", true),
            ("/tmp/xfs-1c2d/dlx-4242/.yarn/unplugged/apilens-mcp-linux-x64", true),
            ("/tmp/bunx-1000-apilens-mcp@latest/node_modules/apilens-mcp-linux-x64", true),
            ("/mnt/elsewhere/archive-v0/Hq3/bin", true),
            ("C:/Users/Ann/AppData/Local/uv/cache/builds-v0/Hq3/Scripts", true),
            ("/Users/ann/Library/Caches/pipx/7c1e/bin", true),
            ("/home/ann/.local/pipx/.cache/7c1e/bin", true),
            ("/usr/lib/node_modules/apilens-mcp/node_modules/apilens-mcp-linux-x64", false),
            ("/home/ann/.local/share/uv/tools/apilens-mcp/bin", false),
            ("/home/ann/.local/share/pipx/venvs/apilens-mcp/bin", false),
            ("/home/ann/.cargo/bin", false),
        ] {
            assert_eq!(is_in_runners_cache(&Path::new(folder).join("apilens")), is_cache, "{folder}");
        }
    }
}
