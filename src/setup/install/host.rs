//! Where each host keeps its servers, and what it does with an entry.

use std::path::{Path, PathBuf};

use anyhow::Result;
use etcetera::BaseStrategy;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    Gemini,
}

const DESKTOP_FILE: &str = "Claude/claude_desktop_config.json";

impl Host {
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// Relative to the project's folder. Claude Desktop knows no projects.
    pub fn project_file(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode => Some(".mcp.json"),
            Self::ClaudeDesktop => None,
            Self::Cursor => Some(".cursor/mcp.json"),
            Self::Vscode => Some(".vscode/mcp.json"),
            Self::Codex => Some(".codex/config.toml"),
            Self::Gemini => Some(".gemini/settings.json"),
        }
    }

    pub fn user_file(self) -> Result<PathBuf> {
        let platform = etcetera::base_strategy::choose_native_strategy()?;
        let home = platform.home_dir();
        // Desktop applications use `Application Support` on macOS, not `Preferences`.
        let applications = if cfg!(target_os = "macos") { platform.data_dir() } else { platform.config_dir() };
        let moved = |variable| std::env::var_os(variable).filter(|folder| !folder.is_empty()).map(PathBuf::from);
        Ok(match self {
            Self::ClaudeCode => moved("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.into()).join(".claude.json"),
            Self::ClaudeDesktop => desktop_file(&applications, moved("LOCALAPPDATA").filter(|_| cfg!(windows))),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => applications.join("Code/User/mcp.json"),
            Self::Codex => moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex")).join("config.toml"),
            Self::Gemini => moved("GEMINI_CLI_HOME").unwrap_or_else(|| home.into()).join(".gemini/settings.json"),
        })
    }

    /// Whether a project's servers start in the project's folder, so that a relative path suits every checkout.
    pub fn starts_in_project(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Vscode | Self::Gemini)
    }

    /// Whether its file can name a server on the web, and not only a command.
    pub fn calls_servers(self) -> bool {
        self != Self::ClaudeDesktop
    }

    /// The text that the host replaces with a variable's value, if it does such a thing.
    pub fn reference(self, variable: &str) -> Option<String> {
        match self {
            Self::ClaudeCode | Self::Gemini => Some(format!("${{{variable}}}")),
            Self::Cursor | Self::Vscode => Some(format!("${{env:{variable}}}")),
            Self::ClaudeDesktop | Self::Codex => None,
        }
    }

    /// Whether the host keeps this variable from a server unless the entry names it.
    pub fn withholds(self, variable: &str, value: &str) -> bool {
        match self {
            Self::Codex => true,
            // Those of its rules that can meet the variables that apilens reads.
            Self::Gemini => {
                let is_secret =
                    ["TOKEN", "SECRET", "KEY", "AUTH", "CREDENTIAL", "CERT"].map(|word| variable.contains(word));
                is_secret.contains(&true) || value.contains("://") && value.contains('@')
            }
            _ => false,
        }
    }

    /// Whether the host would change this value on its way to the server. Gemini CLI fills the value in, and then
    /// expands what that gave once more.
    pub fn alters(self, value: &str) -> bool {
        let starts_reference = |c: char| c.is_ascii_alphabetic() || c == '_' || c == '{';
        let is_reference = |(at, _)| !value[..at].ends_with('\\') && value[at + 1..].starts_with(starts_reference);
        self == Self::Gemini && value.match_indices('$').any(is_reference)
    }

    pub fn next_step(self, is_in_project: bool) -> &'static str {
        match self {
            Self::Codex if is_in_project => "Restart Codex, which reads this file once the project is trusted.",
            _ => "Restart the host to use it.",
        }
    }
}

/// The Store build on Windows reads its package's private copy of `roaming` where that has the file, and makes new
/// files there. `local` is `%LOCALAPPDATA%`.
fn desktop_file(roaming: &Path, local: Option<PathBuf>) -> PathBuf {
    let packages = local.and_then(|local| local.join("Packages").read_dir().ok()).into_iter().flatten().flatten();
    let packages = packages.filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
    let mut files: Vec<_> =
        packages.map(|package| package.path().join("LocalCache/Roaming").join(DESKTOP_FILE)).collect();
    files.push(roaming.join(DESKTOP_FILE));
    files.swap_remove(files.iter().position(|file| file.exists()).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claude_desktop_gets_the_file_that_its_store_build_reads() {
        let folder = tempfile::tempdir().unwrap();
        let (roaming, local) = (folder.path().join("Roaming"), folder.path().join("Local"));
        let package = local.join("Packages/Claude_pzs8sxrjxfjjc");
        let (shared, private) = (roaming.join(DESKTOP_FILE), package.join("LocalCache/Roaming").join(DESKTOP_FILE));
        let chosen = || desktop_file(&roaming, Some(local.clone()));
        let create = |file: &Path| {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "{}").unwrap();
        };

        assert_eq!(chosen(), shared);
        std::fs::create_dir_all(&package).unwrap();
        assert_eq!(chosen(), private);
        create(&shared);
        assert_eq!(chosen(), shared, "a new private file would hide the servers in this one");
        create(&private);
        assert_eq!(chosen(), private);
    }
}
