//! Reads field names as words, so that `created_at`, `createdAt` and `datecreated` all say the same.

/// A set of lower-case words, each with a space on both sides so that one substring search finds it.
#[derive(Clone, Copy)]
pub(crate) struct Vocabulary(&'static str);

impl Vocabulary {
    pub const fn new(words: &'static str) -> Self {
        assert!(matches!(words.as_bytes(), [b' ', .., b' ']));
        Self(words)
    }

    /// Whether the word, or the word without a plural `s`, is in the set.
    pub fn has(self, word: &Word) -> bool {
        self.0.contains(&word.padded) || word.singular.as_ref().is_some_and(|singular| self.0.contains(singular))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Word {
    padded: String,
    singular: Option<String>,
}

impl Word {
    fn new(text: &str) -> Self {
        let singular = match (text.strip_suffix("ies"), text.strip_suffix('s')) {
            (Some(stem), _) => Some([" ", stem, "y "].concat()),
            (_, Some(stem)) if stem.len() > 1 => Some([" ", stem, " "].concat()),
            _ => None,
        };
        Self { padded: [" ", text, " "].concat(), singular }
    }

    pub fn is_number(&self) -> bool {
        self.padded.trim_ascii().bytes().all(|byte| byte.is_ascii_digit())
    }

    /// Whether both are one word, whichever is in the plural.
    pub fn resembles(&self, other: &Self) -> bool {
        self.padded == other.padded
            || self.singular.as_ref() == Some(&other.padded)
            || other.singular.as_ref() == Some(&self.padded)
    }
}

/// The words of a field's name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name(pub Vec<Word>);

/// A name longer than this is data, and its start says enough.
const LONGEST_NAME: usize = 80;

impl Name {
    pub fn new(key: &str) -> Self {
        let mut name = Self::default();
        for run in key[..key.floor_char_boundary(LONGEST_NAME)].split(|c: char| !c.is_alphanumeric()) {
            let mut start = 0;
            for end in (1..=run.len()).filter(|&end| end == run.len() || starts_word(run.as_bytes(), end)) {
                name.push(&run[start..end].to_ascii_lowercase());
                start = end;
            }
        }
        name
    }

    /// The name of the field that `path` ends at.
    pub fn of_last_step(path: &str) -> Self {
        Self::new(path.rsplit('.').next().unwrap_or_default())
    }

    /// Adds a word, or two if it is a run-together pair such as `ownername`.
    fn push(&mut self, word: &str) {
        const STARTS: [&str; 4] = ["date", "total", "next", "page"];
        const ENDS: [&str; 12] =
            ["name", "date", "time", "count", "type", "status", "code", "url", "link", "text", "token", "size"];
        let is_word = |rest: &&str| rest.len() >= 4;
        let joint = STARTS.iter().find_map(|start| word.strip_prefix(start).filter(is_word).map(|_| start.len()));
        match joint.or_else(|| ENDS.iter().find_map(|end| word.strip_suffix(end).filter(is_word).map(str::len))) {
            Some(joint) => self.0.extend([Word::new(&word[..joint]), Word::new(&word[joint..])]),
            None => self.0.push(Word::new(word)),
        }
    }

    /// Whether the key is a version, a date or the like, which names nothing.
    pub fn is_data(&self) -> bool {
        self.0.first().is_some_and(Word::is_number)
    }

    pub fn any(&self, vocabulary: Vocabulary) -> bool {
        self.0.iter().any(|word| vocabulary.has(word))
    }

    pub fn all(&self, vocabulary: Vocabulary) -> bool {
        !self.0.is_empty() && self.0.iter().all(|word| vocabulary.has(word))
    }

    pub fn starts_with(&self, vocabulary: Vocabulary) -> bool {
        self.0.first().is_some_and(|word| vocabulary.has(word))
    }

    pub fn ends_with(&self, vocabulary: Vocabulary) -> bool {
        self.0.last().is_some_and(|word| vocabulary.has(word))
    }
}

/// Whether a word starts at `at`, as in `userName`, `IPAddress` and `line1`, but not in `ExecIDs`.
fn starts_word(run: &[u8], at: usize) -> bool {
    let (before, here) = (run[at - 1], run[at]);
    let ends_acronym = matches!(run[at + 1..], [b'a'..=b'z', ..]) && run[at + 1..] != *b"s";
    (here.is_ascii_uppercase() && (!before.is_ascii_uppercase() || ends_acronym))
        || (here.is_ascii_alphanumeric() && before.is_ascii_digit() != here.is_ascii_digit())
}
