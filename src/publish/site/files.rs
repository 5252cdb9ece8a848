//! A site as files. No server opens a field on request, so all that the pages leave closed is written once, on pages
//! that the operations share.

use std::collections::HashMap;

use apilens_gateway::Entry;

use super::fields::{Reader, Shape};
use super::{Document, Format, Hosting, Resource, Site, html};
use crate::publish::text::hyphenated;

/// Where the shared pages are.
pub const SHARED_FOLDER: &str = "fields/";
const SHAPES_ON_PAGE: usize = 40;
/// Merged schemas can be endless without ever repeating. So there are no more shapes than documents of their size
/// could spell out, and only so many levels. Past that, a field links to the OpenAPI documents.
const LEAST_BYTES_OF_SHAPE: usize = 16;
const MAX_LEVELS: usize = 64;

pub struct Files<'a> {
    site: &'a Site,
    hosting: &'a Hosting,
    /// The registry can only count its way to an entry, which would make writing all the pages quadratic.
    entries: Vec<&'a Entry>,
    shared: Shared,
}

struct Shared {
    most: usize,
    shapes: Vec<Met>,
    positions: HashMap<(u64, bool), usize>,
}

struct Met {
    shape: Shape,
    /// That of the field under which it was first met.
    name: String,
    level: usize,
}

impl<'a> Files<'a> {
    pub fn new(site: &'a Site, hosting: &'a Hosting) -> Self {
        let documents = (0..site.registry().apis.len()).map(|api| site.render(Resource::OpenApi(api), hosting));
        let most = documents.map(|document| document.body.len()).sum::<usize>() / LEAST_BYTES_OF_SHAPE;
        let shared = Shared { most, shapes: vec![], positions: HashMap::new() };
        Self { site, hosting, entries: site.registry().entries().collect(), shared }
    }

    /// Each path and its resource, but for the shared pages.
    pub fn resources(&self) -> Vec<(&'a str, Resource)> {
        let all = self.site.resources.iter().map(|(path, resource)| (&**path, *resource));
        let offered = all.filter(|(_, resource)| self.hosting.mcp.is_some() || *resource != Resource::ServerCard);
        offered.chain([("404.html", Resource::NotFound)]).collect()
    }

    pub fn render(&mut self, resource: Resource) -> Document {
        let mut onward = |shape: &Shape, steps: &[String]| self.shared.address(shape, steps, 0);
        self.site.render_among(&self.entries, resource, self.hosting, &mut onward)
    }

    /// The pages for what the rendered ones have left closed.
    pub fn shared_pages(mut self) -> Vec<(String, Document)> {
        let (mut pages, mut sections) = (vec![], vec![]);
        let mut position = 0;
        while let Some(Met { shape, name, level }) = self.shared.shapes.get(position) {
            let (mut members, name, level) = (Reader(self.site.registry()).members(shape), name.clone(), level + 1);
            members.link_all(&mut |shape, steps| self.shared.address(shape, steps, level));
            sections.push((anchor(&name, position), name, members));
            position += 1;
            if sections.len() == SHAPES_ON_PAGE || position == self.shared.shapes.len() {
                let page = html::shapes(&self.site.contents, self.hosting, &std::mem::take(&mut sections));
                pages.push((path(position - 1), Document::page(Format::Html, page)));
            }
        }
        pages
    }
}

impl Shared {
    fn address(&mut self, shape: &Shape, steps: &[String], level: usize) -> String {
        let position = match self.positions.get(&shape.id()) {
            Some(&position) => position,
            None if level > 0 && self.shapes.len() >= self.most || level == MAX_LEVELS => {
                return "../index.html#about".into();
            }
            None => {
                self.positions.insert(shape.id(), self.shapes.len());
                self.shapes.push(Met { shape: shape.clone(), name: steps.last().cloned().unwrap_or_default(), level });
                self.shapes.len() - 1
            }
        };
        format!("../{}#{}", path(position), anchor(&self.shapes[position].name, position))
    }
}

fn path(position: usize) -> String {
    format!("{SHARED_FOLDER}{}.html", position / SHAPES_ON_PAGE)
}

/// It has the name too, so that a page that a browser kept from before finds nothing, and not another field.
fn anchor(name: &str, position: usize) -> String {
    format!("{}-{position}", hyphenated(name))
}
