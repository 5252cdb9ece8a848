//! Lays a tree of routers out as one list, in the order that a request meets its entries.

use std::ops::Range;
use std::ptr;

use super::framework::Framework;
use super::path::{self, Segment, Syntax};
use super::prefix::Path;
use super::router::{Entry, Item, Mounting, Router};
use crate::eval::{Evaluator, Site, Value};

/// Items in one table. Mounting an app on itself doubles them.
const MAX_ITEMS: usize = 50_000;

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub entry: Entry<'a>,
    pub path: Path<'a>,
    pub around: Around<'a>,
}

/// What an entry has from the routers that hold it.
#[derive(Clone, Copy)]
pub(super) struct Around<'a> {
    pub framework: &'a dyn Framework<'a>,
    pub hooks: &'a [Value<'a>],
    /// That of the innermost router that has one, as is `security`.
    pub on_error: Option<Value<'a>>,
    pub security: Option<Value<'a>>,
    pub prefix: Path<'a>,
    is_conditional: bool,
}

pub(super) struct Table<'a> {
    pub rows: Vec<Row<'a>>,
    pub declared: Vec<(Value<'a>, Site<'a>)>,
    /// Whether any router in it has lost a child.
    pub is_partial: bool,
    items_left: usize,
    ignored: Range<usize>,
}

impl<'a> Table<'a> {
    /// What `root` holds, less what was added during the time that is `ignored`.
    pub fn of(ev: &Evaluator<'a>, root: &'a Router<'a>, ignored: Range<usize>) -> Self {
        let mut table =
            Self { rows: Vec::new(), declared: Vec::new(), is_partial: false, items_left: MAX_ITEMS, ignored };
        let around = Around {
            framework: root.framework,
            hooks: &[],
            on_error: None,
            security: None,
            prefix: Path::default(),
            is_conditional: false,
        };
        table.add(ev, root, around, usize::MAX, &mut Vec::new());
        if table.items_left == 0 {
            ev.gap(root.site, format!("some routes of this app are left out: it may have {MAX_ITEMS}"));
        }
        table
    }

    pub fn routes(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().filter(|row| !row.entry.is_middleware)
    }

    fn add(
        &mut self,
        ev: &Evaluator<'a>,
        router: &'a Router<'a>,
        outer: Around<'a>,
        until: usize,
        parents: &mut Vec<&'a Router<'a>>,
    ) {
        let declared = router.declared.borrow().clone();
        let security = declared.iter().map(|(part, _)| ev.option(*part, "security")).find(|it| !it.is_nullish());
        let around = Around {
            framework: router.framework,
            hooks: ev.slice(&[outer.hooks, &router.hooks.borrow()[..]].concat()),
            on_error: router.on_error.get().or(outer.on_error),
            security: security.map(|security| ev.record_of([("security", security)])).or(outer.security),
            ..outer
        };
        for (part, site) in declared {
            if !self.declared.iter().any(|(known, _)| known.is_same(part)) {
                self.declared.push((part, site));
            }
        }
        self.is_partial |= router.has_lost_child.get();
        parents.push(router);
        for &(time, item) in router.items.borrow().iter().take_while(|(time, _)| *time < until) {
            let Some(items_left) = self.items_left.checked_sub(1) else { break };
            self.items_left = items_left;
            match item {
                _ if self.ignored.contains(&time) => {}
                Item::Entry(path, entry) => {
                    let entry = Entry { is_conditional: entry.is_conditional || around.is_conditional, ..entry };
                    self.rows.extend(around.prefix.then(ev, path).map(|path| Row { entry, path, around }));
                }
                Item::Mount { child, mounting: Mounting::Linked, .. }
                    if parents.iter().any(|it| ptr::eq(*it, child)) => {}
                Item::Mount { prefix, child, mounting, is_conditional } => {
                    let Some(prefix) = around.prefix.then(ev, prefix) else {
                        child.leave_out();
                        continue;
                    };
                    let inner = Around { prefix, is_conditional: around.is_conditional || is_conditional, ..around };
                    self.add(ev, child, inner, if mounting == Mounting::Copied { time } else { until }, parents);
                }
            }
        }
        parents.pop();
    }

    /// Gives every path its final form, as the app sees it. Returns what stands before that for a caller, and whether
    /// anything is left to chance.
    ///
    /// The user's prefix takes the place of an open beginning that most routes share. Otherwise it goes before all
    /// paths, unless they begin with it already.
    pub fn settle(&mut self, ev: &Evaluator<'a>, stripped: Option<Path<'a>>, given: Option<&str>) -> (String, bool) {
        let given = given.map(|given| ev.slice(&Syntax::Parentheses.parse(ev.text(given))));
        let is_mostly_open = self.routes().filter(|row| row.path.open.is_some()).count() * 2 >= self.routes().count();
        let filling = given.filter(|_| is_mostly_open);
        let close = |path: Path<'a>, filling: Option<&'a [Segment<'a>]>| {
            let Some(open) = path.open else { return path };
            if filling.is_none() {
                let hint = if is_mostly_open || stripped.is_some() { "; --prefix gives another" } else { "" };
                ev.gap(open.site, format!("{}: {}{hint}", open.assumption(), open.cause));
            }
            Path::of(ev, &path::join(filling.or(open.default).unwrap_or_default(), path.rest))
        };
        self.rows.iter_mut().for_each(|row| row.path = close(row.path, filling));
        let outer = match given {
            Some(given) if filling.is_some() || self.routes().all(|row| row.path.rest.starts_with(given)) => &[],
            Some(given) => given,
            None => stripped.map_or(&[][..], |stripped| close(stripped, None).rest),
        };
        let is_open = given.is_none() && (is_mostly_open || stripped.is_some_and(|it| it.open.is_some()));
        (path::write(outer, "{", "}").trim_end_matches('/').to_owned(), is_open)
    }
}
