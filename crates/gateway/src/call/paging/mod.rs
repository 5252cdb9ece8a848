//! Pages: whether an answer has a next one, how that is asked for, and following them.

mod controls;
mod counting;
mod ending;
mod follow;
mod next;
mod page;
mod progress;
mod signs;
mod vocabulary;

pub(super) use controls::cap_page_size;
pub(crate) use controls::{Controls, first_offset, first_page, is_pageable};
pub(crate) use ending::{Ending, More};
pub(super) use follow::follow;
pub(super) use page::Page;
pub(crate) use vocabulary::{Role, among, folded, is_link};
