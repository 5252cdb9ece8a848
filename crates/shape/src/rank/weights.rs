//! The numbers behind the ranking, each with its reason.
//!
//! A field's *strength* says how surely it plays its role, and is 1 for a plain name on the record itself. Its *worth*
//! says how much a reader wants it, and is 1 for the title. Only the order and the rough ratios of these numbers matter.

/// Strengths that a name and a form of value start from.
pub(super) mod strength {
    /// A map's key or a bare value is all that names its row, so it must outlast every discount.
    pub const ROW_KEY: f32 = 4.0;
    /// One word that says just what the field is, or a short text that nothing speaks against.
    pub const PLAIN: f32 = 1.0;
    /// Other words narrow the telling one, as in `billing_status`, so it may be about something else.
    pub const QUALIFIED: f32 = 0.7;
    /// The name points clearly to the role, but less than a plain one would.
    pub const LIKELY: f32 = 0.9;
    /// A number or a time that the name says little about.
    pub const FAIR: f32 = 0.8;
    /// The telling word is not the name's last, or the name is of a title that may be another thing's.
    pub const INDIRECT: f32 = 0.6;
    /// Only the values suggest the role.
    pub const BY_VALUE: f32 = 0.5;
    /// An identifier of a person tells less than their name.
    pub const PERSON_ID: f32 = 0.4;
    /// A flag such as `archived` is a state, but one of many and mostly off.
    pub const STATE_FLAG: f32 = 0.35;
    /// Flags, hashes and bare arrays seldom answer a question.
    pub const SLIGHT: f32 = 0.3;
    /// Encoded data cannot be read at all.
    pub const UNREADABLE: f32 = 0.02;
    /// A field called just `date` is the one that the record is known by, even before `created`.
    pub const ONLY_TIME: f32 = 1.1;
    /// A town says where something is better than a street or a country does.
    pub const BEST_PLACE: f32 = 1.2;
    /// A link called just `url` leads to the record itself.
    pub const ONLY_LINK: f32 = 1.6;
    /// Below this a field is too doubtful to take a role from another, or to be shown as a link.
    pub const LEAST_CREDIBLE: f32 = 0.25;
}

/// Factors on a strength.
pub(super) mod factor {
    /// States and kinds are short, so a long value is probably something else.
    pub const WORDY_CATEGORY: f32 = 0.5;
    /// `status.name` is as good as `status`, and loses only a tie.
    pub const NAMED_BY_PARENT: f32 = 0.95;
    /// A row's labels or authors are worth naming, but there are several.
    pub const NAME_IN_ARRAY: f32 = 0.7;
    /// Their states and dates are not the row's.
    pub const DETAIL_IN_ARRAY: f32 = 0.6;
    /// Machinery and presentation come after everything else.
    pub const NOISE: f32 = 0.2;
    /// Pictures and API addresses are of no use to a reader.
    pub const USELESS_LINK: f32 = 0.1;
    /// Schemas require much that is dull, so this only breaks ties.
    pub const REQUIRED: f32 = 1.1;
    /// Designers put what matters first: each place further down costs this much, to a floor.
    pub const LOST_PER_PLACE: f32 = 0.015;
    pub const LAST_PLACE: f32 = 0.7;
    /// In alphabetical order every field counts as being in the middle.
    pub const UNKNOWN_PLACE: f32 = 0.9;
    /// A name of three or more words is of a detail.
    pub const LONG_NAME: f32 = 0.85;
    /// A field that is always zero or false says that nothing happened.
    pub const ALWAYS_ZERO: f32 = 0.7;
    /// Inside an object of settings, pictures or the like.
    pub const INSIDE_INCIDENTAL: f32 = 0.15;
    /// Inside a status or a set of details, which are still about the record.
    pub const INSIDE_OWN_PART: f32 = 0.8;
    /// Of a person, a reader wants the name and little else.
    pub const INSIDE_PERSON: f32 = 0.3;
    /// Inside any other object.
    pub const INSIDE_OTHER: f32 = 0.5;
}

/// Worths, and factors on them.
pub(super) mod worth {
    /// However many others share its role, a field of full strength is worth this much.
    pub const LEAST_AT_FULL_STRENGTH: f32 = 0.2;
    /// A field with more is among the few that a reader nearly always wants.
    pub const LEADING: f32 = 0.45;
    /// Shown only when nothing else wants the room.
    pub const LAST_RESORT: f32 = 0.01;
    /// A count says whether the rows are all there, which matters as much as a title.
    pub const EXTENT: f32 = 1.0;
    /// An error or a cursor may change what a reader does next.
    pub const ALERT: f32 = 0.5;

    /// A filter or script names it, so it comes before all that was not asked for.
    pub const NAMED: f32 = 2.0;
    /// A sparing view shows nothing of less worth. A nested column is paid for in every row, so it must be worth
    /// more: this much in a table of the usual length, and less in a shorter one.
    pub const LEAST_IN_RECORD: f32 = 0.02;
    pub const LEAST_IN_ROWS: f32 = 0.1;
    /// The share of that which is asked of a column that tells most rows apart.
    pub const LEAST_IF_VARIED: f32 = 0.5;
    pub const LEAST_IN_ENVELOPE: f32 = 0.1;
    /// Beside a table of its substance, a record has room for little of the other records that it holds.
    pub const LEAST_BESIDE_ROWS: f32 = 0.25;

    /// A record's link is paid for once, and is often what a person asked for.
    pub const LINK_IN_RECORD: f32 = 2.0;
    /// A column of links is paid for in every row.
    pub const LINK_IN_ROWS: f32 = 0.75;
    /// The same values are already shown under another name.
    pub const DUPLICATE: f32 = 0.02;
    /// It is built around a value that is shown, as a link is around an identifier.
    pub const DERIVED: f32 = 0.65;
    /// A record has room for its own fields before those of its parts.
    pub const OWN_FIELD: f32 = 1.5;
    /// The way back leads to pages that have been read.
    pub const EARLIER_PAGE: f32 = 0.1;
    /// One hash or UUID is enough to address a record, and a second costs twenty tokens a row.
    pub const SECOND_OPAQUE_ID: f32 = 0.4;
    /// Every item of every row has the same value, and a table would repeat it in each cell.
    pub const CONSTANT_IN_ARRAY: f32 = 0.3;
    /// It tells every row from the others.
    pub const UNIQUE: f32 = 1.2;
    /// Four rows in five have the same value.
    pub const MOSTLY_ALIKE: f32 = 0.85;

    /// The powers that flatten the strength of a role's best and second field, for which a doubtful sign is nearly as
    /// good as a sure one: a reader wants some title, whatever it is called.
    pub const FLATTENING: [f32; 2] = [0.5, 0.7];
}

/// What the fields of one role are worth.
pub(super) struct RoleWorth {
    pub best: f32,
    /// The share that each further field keeps of the one before.
    pub decay: f32,
}

impl super::classify::Role {
    pub(super) fn worth(self) -> RoleWorth {
        let (best, decay) = match self {
            // What the record is called, and what the next call takes. A second identifier is seldom needed.
            Self::Title => (1.0, 0.7),
            Self::Id => (0.95, 0.6),
            // What lists are mostly filtered and sorted by.
            Self::State => (0.9, 0.7),
            Self::Time => (0.8, 0.65),
            // Amounts and kinds are cheap, and a second one answers another question.
            Self::Amount => (0.7, 0.85),
            Self::Kind => (0.55, 0.85),
            Self::Person => (0.65, 0.75),
            Self::Place => (0.5, 0.8),
            // A second text or link mostly says the first again.
            Self::Text => (0.65, 0.4),
            Self::Link => (0.5, 0.4),
            // Unknown fields may be what this API is about, so they rank above a second date.
            Self::Other => (0.42, 0.85),
            Self::LaterTime => (0.35, 0.7),
        };
        RoleWorth { best, decay }
    }
}
