//! A document's text: whole in memory, or read a piece at a time as it is needed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::document::Span;
use crate::json::Json;

/// Gives the text at a range of bytes.
pub type Reader = Box<dyn Fn(Range<usize>) -> Option<String> + Send + Sync>;

pub(crate) struct Text {
    length: usize,
    whole: OnceLock<Arc<String>>,
    reader: Option<Arc<Reader>>,
    /// Nested places in text order. A span is read with the smallest one that holds it.
    pieces: Vec<(Span, OnceLock<String>)>,
    /// The offset in the document of each piece that was read, by its address.
    offsets: Mutex<BTreeMap<usize, usize>>,
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Arc::new(text).into()
    }
}

impl From<Arc<String>> for Text {
    fn from(text: Arc<String>) -> Self {
        Self { length: text.len(), whole: text.into(), reader: None, pieces: vec![], offsets: Mutex::default() }
    }
}

impl Text {
    pub fn in_pieces(length: usize, reader: Reader, places: impl Iterator<Item = Span>) -> Self {
        let mut pieces: Vec<_> = places.map(|place| (place, OnceLock::new())).collect();
        pieces.sort_unstable_by_key(|(place, _)| place.start);
        Self { length, whole: OnceLock::new(), reader: Some(reader.into()), pieces, offsets: Mutex::default() }
    }

    /// The same text, without the pieces that have been read.
    pub fn anew(&self) -> Self {
        let pieces = self.pieces.iter().map(|(place, _)| (*place, OnceLock::new())).collect();
        Self {
            length: self.length,
            whole: self.whole.clone(),
            reader: self.reader.clone(),
            pieces,
            offsets: Mutex::default(),
        }
    }

    pub fn whole(&self) -> &str {
        self.whole.get_or_init(|| self.read(0..self.length).into())
    }

    pub fn at(&self, span: Span) -> Json<'_> {
        let before = &self.pieces[..self.pieces.partition_point(|(place, _)| place.start <= span.start)];
        let piece = before.iter().rfind(|(place, _)| span.end <= place.end).filter(|_| self.whole.get().is_none());
        let (start, text) = match piece {
            Some((place, text)) => (place.start, &**text.get_or_init(|| self.read(place.start..place.end))),
            None => (0, self.whole()),
        };
        Json(span.start.checked_sub(start).and_then(|from| text.get(from..span.end - start)).unwrap_or("null"))
    }

    /// The place of a node that came from [`Self::at`].
    pub fn span(&self, node: Json) -> Span {
        let address = node.0.as_ptr().addr();
        let start = match self.whole.get().filter(|whole| whole.as_bytes().as_ptr_range().contains(&node.0.as_ptr())) {
            Some(whole) => address - whole.as_ptr().addr(),
            None => {
                let offsets = self.offsets.lock().unwrap_or_else(PoisonError::into_inner);
                offsets.range(..=address).next_back().map_or(self.length, |(piece, offset)| offset + (address - piece))
            }
        };
        Span { start, end: start + node.0.len() }
    }

    fn read(&self, range: Range<usize>) -> String {
        let Some(text) = self.reader.as_ref().and_then(|read| read(range.clone())) else { return String::new() };
        self.offsets.lock().unwrap_or_else(PoisonError::into_inner).insert(text.as_ptr().addr(), range.start);
        text
    }
}
