//! Keeps the committed skills of a document in step with it.

use std::path::Path;

use anyhow::{Context, Result};

use super::git::{FILE_MODE, Repository};
use super::hook::Job;
use crate::app::files;
use crate::publish::skill::{FOLDERS, Recipe};

/// Stages each skill of the job's source or document as `apilens skill` would write it in `copy`, which holds the
/// staged source and the new document.
pub async fn refresh(Job { repository, source, output, .. }: &Job, copy: &Path) -> Result<()> {
    let copy = &files::resolve(copy)?;
    let subjects = [files::resolve(&copy.join(source))?, files::resolve(&copy.join(output))?];
    let mut recipes = vec![];
    for file in repository.staged(".")?.into_iter().filter(|file| file.mode == FILE_MODE) {
        let Some(root) = root_of_skill(&file.path).map(|root| copy.join(root)) else { continue };
        let text = repository.run(&["cat-file", "blob", &file.object], b"")?;
        let is_ours = |it: &Recipe| files::resolve(&root.join(it.source())).is_ok_and(|it| subjects.contains(&it));
        let recipe = Recipe::of(&String::from_utf8_lossy(&text)).filter(is_ours).map(|recipe| (root, recipe));
        if let Some(recipe) = recipe.filter(|recipe| !recipes.contains(recipe)) {
            recipes.push(recipe);
        }
    }
    if !recipes.is_empty() {
        repository.check_out(copy, &|path| path.ends_with(".md"))?;
    }
    for (root, recipe) in recipes {
        // A skill's paths are relative to the folder that it was made in.
        std::env::set_current_dir(&root)?;
        let stale = recipe.stale_files().await;
        std::env::set_current_dir(&repository.top)?;
        for (path, content) in stale.with_context(|| format!("the skill of {output} was not refreshed"))? {
            files::below(copy, &root.join(path)).map_or(Ok(()), |path| update(repository, &path, &content))?;
        }
    }
    Ok(())
}

/// `apps/shop/` for `apps/shop/.agents/skills/shop-api/SKILL.md`.
fn root_of_skill(path: &str) -> Option<&str> {
    let (folder, _name) = path.strip_suffix("/SKILL.md")?.rsplit_once('/')?;
    FOLDERS.iter().find_map(|usual| folder.strip_suffix(usual)).filter(|root| root.is_empty() || root.ends_with('/'))
}

/// Only a plain file that Git has is changed, so a skill from another branch can name no other place.
fn update(repository: &Repository, path: &str, content: &[u8]) -> Result<()> {
    if !matches!(&repository.staged(path)?[..], [file] if file.path == path && file.mode == FILE_MODE) {
        return Ok(());
    }
    let is_edited = !repository.line(&["--literal-pathspecs", "diff", "--name-only", "--", path])?.is_empty();
    repository.stage(path, content)?;
    tracing::info!("apilens: staged {path}.");
    if is_edited {
        tracing::warn!("{path} has unstaged changes, so only its staged version was updated");
        return Ok(());
    }
    repository.line(&["checkout-index", "--force", "--index", "--", path]).map(drop)
}
