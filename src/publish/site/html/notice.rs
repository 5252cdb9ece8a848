//! The page for a request that fails. It holds its own style, since the visitor may not be admitted to any other file.

use maud::{DOCTYPE, PreEscaped, html};

use super::frame::{head, search_form};
use crate::publish::site::{SIGN_IN, STYLE};

pub enum Notice<'a> {
    NotFound,
    /// With why the token that was given is not enough, if one was.
    SignIn(Option<&'a str>),
    /// A title, and the reason.
    Refused(&'a str, &'a str),
}

/// `root` is the way to the site's base.
pub fn notice(notice: &Notice, root: &str) -> String {
    let title = match notice {
        Notice::NotFound => "There is no such page",
        Notice::SignIn(_) => "Sign in to continue",
        Notice::Refused(title, _) => title,
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head { (head(title)) style { (PreEscaped(STYLE)) } }
            body.notice {
                main.card {
                    h1 { (title) }
                    @match notice {
                        Notice::NotFound => {
                            p { "An operation may have been renamed, or may not be offered to you. Try a search." }
                            (search_form(root, ""))
                        },
                        Notice::SignIn(reason) => {
                            @if let Some(reason) = reason { p.banner { (reason) } }
                            p { "This is a team's server for AI agents. Ask whoever runs it for a token." }
                            p {
                                "When your browser asks, give the token as the " b { "password" } ", "
                                "with any user name. A program sends it as " code { "Authorization: Bearer TOKEN" } "."
                            }
                            p { a.button href={ (root) (SIGN_IN) } { "Sign in" } }
                        },
                        Notice::Refused(_, reason) => p { (reason) },
                    }
                    p { a href=(root) { "Go to the home page" } }
                }
            }
        }
    };
    page.into_string()
}
