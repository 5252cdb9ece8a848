//! Works out which credentials a guard lets in, by sending it requests that lack them.

use crate::eval::Probe;
use crate::exchange::{Credential, Sent};

/// Guards that each take several credentials multiply the sets of them.
const MAX_WAYS_IN: usize = 64;

/// How a request fares.
#[derive(Clone, Copy)]
pub(super) struct Fate {
    pub may_pass: bool,
    /// With 401 or 403.
    pub may_be_refused: bool,
}

/// The sets of credentials, any one of which lets a caller in.
pub(super) type Ways<'a> = Vec<Vec<Credential<'a>>>;

/// What one function does about the credentials that it reads.
pub(super) enum Verdict<'a> {
    /// It refuses nobody for lacking them, though a later guard may.
    Loads,
    /// It does without them, and may refuse wrong ones.
    Accepts(Ways<'a>),
    /// It insists on them only where it is configured to.
    Optional(Ways<'a>),
    Required(Ways<'a>),
}

/// Judges a function that reads `credentials`. `usual` is how a request fares that may have any of them.
pub(super) fn judge<'a>(
    credentials: &[Credential<'a>],
    usual: Fate,
    mut send: impl FnMut(Sent<'a>, Probe) -> Fate,
) -> Verdict<'a> {
    let each_alone = |credentials: &[Credential<'a>]| credentials.iter().map(|it| vec![*it]).collect();
    let anonymous = send(Sent::None, Probe::WithSettings);
    let is_kept_out = usual.may_pass && !anonymous.may_pass;
    if !is_kept_out && !anonymous.may_be_refused {
        let is_plainly_one = credentials.iter().all(|it| matches!(it, Credential::Bearer | Credential::Basic));
        return if usual.may_be_refused || is_plainly_one {
            Verdict::Accepts(each_alone(credentials))
        } else {
            Verdict::Loads
        };
    }
    let mut ways: Ways<'a> = each_alone(credentials);
    if is_kept_out && credentials.len() > 1 {
        let mut passes = |sent| send(sent, Probe::WithSettings).may_pass;
        ways.retain(|way| passes(Sent::Only(way[0])));
        if ways.is_empty() {
            ways.push(credentials.iter().copied().filter(|it| !passes(Sent::AllBut(*it))).collect());
        }
        if ways[0].is_empty() {
            ways = vec![credentials.to_vec()];
        }
    }
    let unconfigured = send(Sent::None, Probe::WithoutSettings);
    if unconfigured.may_pass && !unconfigured.may_be_refused {
        Verdict::Optional(ways)
    } else {
        Verdict::Required(ways)
    }
}

/// What the guards of one route ask for together.
#[derive(Default)]
pub(super) struct Admission<'a> {
    required: Vec<Ways<'a>>,
    optional: Vec<Ways<'a>>,
    accepted: Ways<'a>,
    /// Those that have been read, for a later guard to rely on.
    loaded: Vec<Credential<'a>>,
    /// Whether a guard that reads no credential refuses callers for who they are.
    is_challenged: bool,
}

impl<'a> Admission<'a> {
    /// `is_conditional` says that the guard itself may not be there.
    pub fn add(&mut self, credentials: &[Credential<'a>], verdict: &Verdict<'a>, is_conditional: bool) {
        match verdict {
            Verdict::Required(ways) if !is_conditional => return self.required.push(ways.clone()),
            Verdict::Required(ways) | Verdict::Optional(ways) => self.optional.push(ways.clone()),
            Verdict::Accepts(ways) => self.accepted.extend(ways.iter().cloned()),
            Verdict::Loads => {}
        }
        self.loaded.extend(credentials);
    }

    /// Adds a guard that answers 401 and reads no credential itself. Says whether an earlier guard has insisted on
    /// one, so that this one asks for something more.
    pub fn challenge(&mut self) -> bool {
        if self.required.is_empty() && !self.loaded.is_empty() {
            self.optional.clear();
            self.required.push(self.loaded.drain(..).map(|it| vec![it]).collect());
            return false;
        }
        std::mem::replace(&mut self.is_challenged, true) || !self.required.is_empty()
    }

    pub fn has_unknown_credential(&self) -> bool {
        self.is_challenged && self.required.is_empty()
    }

    pub fn ways_in(&self) -> Ways<'a> {
        let mut required = self.required.iter().fold(vec![Vec::new()], |all, ways| together(&all, ways));
        let each = required.clone();
        required
            .retain(|way| !each.iter().any(|less| less.len() < way.len() && less.iter().all(|it| way.contains(it))));
        if self.required.is_empty() && self.optional.is_empty() && !self.is_challenged {
            required.extend(self.accepted.iter().cloned());
        }
        let mut all = self.optional.iter().fold(required, |all, ways| [all.clone(), together(&all, ways)].concat());
        all.truncate(MAX_WAYS_IN);
        // Clients take the first that they can satisfy, so no credential at all comes last.
        let is_open = all.iter().any(Vec::is_empty);
        all.retain(|way| !way.is_empty());
        all.extend((is_open && !all.is_empty() && !self.is_challenged).then(Vec::new));
        all
    }
}

/// The ways past two guards.
fn together<'a>(first: &Ways<'a>, second: &Ways<'a>) -> Ways<'a> {
    let with_second = |way: &Vec<Credential<'a>>| {
        let is_had = |credential: &Credential<'a>| way.iter().any(|it| it.shares_place_with(*credential));
        if second.iter().any(|other| other.iter().all(is_had)) {
            return vec![way.clone()];
        }
        second.iter().map(|other| way.iter().chain(other.iter().filter(|it| !is_had(it))).copied().collect()).collect()
    };
    first.iter().flat_map(with_second).take(MAX_WAYS_IN).collect()
}
