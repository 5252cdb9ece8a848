//! Where each host keeps its servers, and what it does with an entry.

use std::path::PathBuf;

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

impl Host {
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
            Self::ClaudeDesktop => applications.join("Claude/claude_desktop_config.json"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Vscode => applications.join("Code/User/mcp.json"),
            Self::Codex => moved("CODEX_HOME").unwrap_or_else(|| home.join(".codex")).join("config.toml"),
            Self::Gemini => home.join(".gemini/settings.json"),
        })
    }

    /// Whether a project's servers start in the project's folder, so that a relative path suits every checkout.
    pub fn starts_in_project(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Vscode | Self::Gemini)
    }

    /// The text that the host replaces with a variable's value, if it does such a thing.
    pub fn reference(self, variable: &str) -> Option<String> {
        match self {
            Self::ClaudeCode | Self::Gemini => Some(format!("${{{variable}}}")),
            Self::Cursor | Self::Vscode => Some(format!("${{env:{variable}}}")),
            Self::ClaudeDesktop | Self::Codex => None,
        }
    }

    pub fn next_step(self, is_in_project: bool) -> &'static str {
        match self {
            Self::Codex if is_in_project => "Restart Codex, which reads this file once the project is trusted.",
            _ => "Restart the host to use it.",
        }
    }
}
