//! Believable values for a field, by its format and the words of its name.
//!
//! People, places and addresses are plainly made up, and hosts, phone numbers and IP addresses are from the ranges
//! that are set aside for examples.

use apilens_words::words;
use xxhash_rust::xxh3::xxh3_128;

use crate::among;
use crate::value::Position;

const FIRST_SERIAL: usize = 1001;
/// 2025-01-01T00:00:00Z
const FIRST_MOMENT: i64 = 1_735_689_600;
const HOUR: i64 = 3600;

const PEOPLE: &str = "customer user person people author owner member contact employee assignee account agent creator \
    sender recipient buyer student patient profile";
const GOODS: &str = "product item article good";
const IDENTIFIERS: &str = "id ids uuid guid uid gid sid number";
/// `node_id` and the like identify the record itself.
const OWN_IDENTIFIERS: &str = "node external global unique internal legacy";
const TIMES: &str = "at time timestamp datetime created updated modified expires since until";

const GIVEN_NAMES: &str =
    "Ada|Ben|Chloe|Dev|Elena|Farid|Grace|Hana|Ivan|Jun|Kofi|Lena|Mateo|Nora|Omar|Priya|Quinn|Rosa|Sam";
const FAMILY_NAMES: &str = "Example|Sample|Specimen|Demo|Placeholder|Tester|Mockford";
const MATERIALS: &str = "Walnut|Copper|Linen|Bamboo|Ceramic|Steel|Oak|Glass|Cork|Slate|Wicker";
const THINGS: &str = "lamp|tray|stool|planter|kettle|shelf|bowl|clock|basket|vase|easel|coaster|bench";
const QUALITIES: &str = "Amber|Brisk|Calm|Bright|Early|Grand|Quiet|Rapid|Silver|Upper|Vivid";
const CITIES: &str = "Exampleton|Sampleville|Port Demo|Mockford|New Specimen|Testbury";
const STREETS: &str = "Example Street|Sample Road|Demo Avenue|Placeholder Lane|Specimen Way";
const TAGS: &str = "new|featured|seasonal|follow-up|bulk|returning|priority|reviewed";
const TITLES: &str = "Cannot sign in after a password reset|Charged twice for one purchase|Update the delivery address|\
    Confirmation email never arrived|Wrong size was sent|Question about a bulk discount|Invoice shows the old address|\
    Parcel arrived damaged|Discount code is not accepted|Status has not changed for a week|Request for a copy of a receipt";
const SENTENCES: &str = "This was checked last week and needs no change.|Please get in touch before going ahead.|\
    The details were confirmed by email.|It replaces an earlier version.|A second look is planned for next month.|\
    Weekday mornings work best.|Everything matched the description.|More information is available on request.";

/// The number that identifies the record at `index`.
pub(crate) fn serial(index: usize) -> usize {
    FIRST_SERIAL + index
}

/// Which of `size` records an identifier of our making stands for.
pub(crate) fn index_of(id: &str, size: usize) -> Option<usize> {
    let serial: usize = id.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    serial.checked_sub(FIRST_SERIAL).filter(|index| *index < size)
}

/// The kind of record that a name is about: `support-tickets` and `ticket_id` give `ticket`.
pub(crate) fn noun(name: &str) -> String {
    let word = words(name).into_iter().rfind(|word| !among(IDENTIFIERS, word)).unwrap_or_default();
    match word.strip_suffix('s').filter(|stem| !stem.is_empty() && !stem.ends_with(['s', 'u'])) {
        Some(stem) if stem.ends_with("ie") => format!("{}y", &stem[..stem.len() - 2]),
        Some(stem) if ["sse", "che", "xe"].iter().any(|end| stem.ends_with(end)) => stem[..stem.len() - 1].into(),
        Some(stem) => stem.into(),
        None => word,
    }
}

/// Whether a field is empty in a successful answer.
pub(crate) fn tells_of_failure(name: &str) -> bool {
    ["error", "errors"].iter().any(|word| name.eq_ignore_ascii_case(word))
}

/// What a field's name and format say of its value.
pub(crate) struct Meaning<'a> {
    /// The last word of the name.
    pub word: String,
    /// The other record that the field tells of, as `customer_id` and `customer_name` do.
    pub about: Option<String>,
    before: Vec<String>,
    format: &'a str,
}

impl<'a> Meaning<'a> {
    pub fn of(name: &str, format: Option<&'a str>) -> Self {
        let mut before = words(name);
        let word = before.pop().unwrap_or_default();
        let is_known = |kind: &str| among(PEOPLE, kind) || among(GOODS, kind);
        let about = before.last().filter(|word| !among(OWN_IDENTIFIERS, word)).map(|kind| noun(kind));
        let about = about.filter(|kind| among(IDENTIFIERS, &word) || among("name email", &word) && is_known(kind));
        Self { word, about, before, format: format.unwrap_or("") }
    }

    fn is(&self, words: &'static str) -> bool {
        among(words, &self.word)
    }

    fn has(&self, words: &'static str) -> bool {
        self.is(words) || self.before.iter().any(|word| among(words, word))
    }

    pub fn is_identifier(&self) -> bool {
        self.is(IDENTIFIERS) && !self.has("phone")
    }

    pub fn flag(&self) -> Option<bool> {
        let is_usual = self.is("ok success successful succeeded valid");
        (is_usual || self.has("deleted incomplete truncated error failed livemode")).then_some(is_usual)
    }

    /// The lowest and highest usual number.
    pub fn range(&self, at: Position) -> Option<(i64, i64)> {
        let exactly = |number| (number, number);
        Some(match () {
            () if self.is_identifier() => exactly(serial(at.index) as i64),
            () if self.is(TIMES) || self.is("date") || self.format == "unix-time" => exactly(self.moment(at)),
            () if self.is("year") => (2020, 2030),
            () if self.is("month") => (1, 12),
            () if self.is("day") => (1, 28),
            () if self.is("quantity qty rating stars") => (1, 5),
            () if self.is("age") => (18, 80),
            () if self.is("lat latitude") => (-60, 60),
            () if self.is("lon lng longitude") => (-180, 180),
            () if self.is("port") => (1024, 9000),
            () if self.is("count stock") => (0, 200),
            () if self.has("amount price total subtotal cost balance fee") => (100, 60_000),
            () if self.has("size bytes points weight width height depth length duration") => (10, 5000),
            () => return None,
        })
    }

    /// Seconds since 1970. Later records are newer, and all else happens to a record after it is created.
    fn moment(&self, at: Position) -> i64 {
        let created = Position::record(at.noun, at.index).roll(20 * HOUR as usize) as i64 + at.index as i64 * 20 * HOUR;
        let is_first =
            self.before.is_empty() && self.is("date time timestamp") || self.has("created creation start started");
        FIRST_MOMENT + created + if is_first { 0 } else { HOUR + at.roll(120 * HOUR as usize) as i64 }
    }

    pub fn text(&self, at: Position) -> Option<String> {
        self.by_format(self.format, at).or_else(|| self.by_name(at))
    }

    fn by_format(&self, format: &str, at: Position) -> Option<String> {
        let time = || rfc3339(self.moment(at));
        Some(match format {
            "date-time" | "datetime" => time(),
            "date" => time()[..10].into(),
            "time" => time()[11..].into(),
            "duration" => format!("PT{}M", 1 + at.roll(59)),
            "email" | "idn-email" => format!("{}@example.com", handle(at, ".")),
            "uri" | "url" | "iri" | "uri-reference" | "iri-reference" | "uri-template" => {
                let parts = self.before.iter().chain([&self.word]).filter(|word| word.is_ascii());
                let tail = parts.filter(|word| !among("url uri href link self html", word));
                let tail: String = tail.map(|word| format!("/{word}")).collect();
                let kind = if at.noun.is_ascii() && !at.noun.is_empty() { at.noun } else { "record" };
                format!("https://example.com/{kind}/{}{tail}", serial(at.index))
            }
            "uuid" | "guid" => {
                let hex = digest(at.noun, at.index);
                format!("{}-{}-4{}-8{}-{:012}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], serial(at.index))
            }
            "hostname" | "idn-hostname" => format!("host{}.example.com", serial(at.index)),
            "ipv4" => format!("192.0.2.{}", 1 + at.roll(254)),
            "ipv6" => format!("2001:db8::{:x}", 1 + at.roll(0xfffe)),
            "byte" | "base64" => "c2FtcGxl".into(),
            "int32" | "int64" | "uint32" | "uint64" | "decimal" => serial(at.index).to_string(),
            _ => return None,
        })
    }

    fn by_name(&self, at: Position) -> Option<String> {
        let (index, pick) = (at.index, |list| nth(list, at.seed() as usize >> 8).to_owned());
        let format = |format| self.by_format(format, at);
        Some(match () {
            () if self.is("uuid guid") => return format("uuid"),
            () if self.has("phone mobile telephone fax") => format!("+1-202-555-01{:02}", index % 100),
            () if self.is("number") => serial(index).to_string(),
            () if self.is_identifier() => {
                let prefix: String = at.noun.chars().filter(char::is_ascii).take(3).collect();
                format!("{}_{}", if prefix.is_empty() { "id" } else { &prefix }, serial(index))
            }
            () if self.is("url uri href link website homepage") => return format("uri"),
            () if self.has("email") && self.is("email address") => return format("email"),
            () if self.is("timezone") || self.is("zone") && self.has("time") => pick("UTC|Asia/Tokyo|Europe/Paris"),
            () if self.is(TIMES) => return format("date-time"),
            () if self.is("date birthday") => return format("date"),
            () if self.has("ip") => return format("ipv4"),
            () if self.is("host hostname domain") => return format("hostname"),
            () if self.is("login username handle nickname") => handle(at, "-"),
            () if self.is("firstname") || self.is("name") && self.has("first given") => nth(GIVEN_NAMES, index).into(),
            () if self.is("lastname surname") || self.is("name") && self.has("last family") => {
                nth(FAMILY_NAMES, index).into()
            }
            () if self.is("filename path") || self.is("name") && self.has("file") => {
                format!("file-{}.txt", serial(index))
            }
            () if self.is("company organization") => format!("{} Example Ltd", nth(QUALITIES, index)),
            () if self.is("name title") && among(GOODS, at.noun) => {
                format!("{} {}", nth(MATERIALS, index), nth(THINGS, index))
            }
            () if self.is("name") && among(PEOPLE, at.noun) => person(index),
            () if self.is("name label") => format!("{} {} {}", nth(QUALITIES, index), at.noun, index + 1),
            () if self.is("slug") => format!("{}-{}", nth(QUALITIES, index).to_lowercase(), index + 1),
            () if self.is("title resource summary headline") => pick(TITLES),
            () if self.is("description body text message comment note notes content bio") => {
                let first = at.roll(1000);
                (first..=first + first % 3).map(|position| nth(SENTENCES, position)).collect::<Vec<_>>().join(" ")
            }
            () if self.is("street address line1") => format!("{} {}", 1 + at.roll(200), pick(STREETS)),
            () if self.is("city town location") => pick(CITIES),
            () if self.has("postal zip postcode zipcode") => (10_000 + at.roll(90_000)).to_string(),
            () if self.has("country") => pick("US|JP|DE|GB|FR|CA"),
            () if self.has("currency") => "USD".into(),
            () if self.is("locale") => pick("en-US|ja-JP|de-DE|fr-FR"),
            () if self.is("color colour") => format!("#{:06x}", at.roll(1 << 24)),
            () if self.is("tag tags labels topics keywords") => pick(TAGS),
            () if self.is("sha hash checksum digest etag fingerprint token") => digest(at.name, at.seed() as usize),
            () if self.is("amount price") => format!("{}.{:02}", 1 + at.roll(500), at.roll(97)),
            () => return None,
        })
    }
}

/// An entry of a `|`-separated list, going round.
fn nth(list: &'static str, position: usize) -> &'static str {
    list.split('|').nth(position % list.split('|').count()).unwrap_or(list)
}

fn person(index: usize) -> String {
    format!("{} {}", nth(GIVEN_NAMES, index), nth(FAMILY_NAMES, index))
}

/// A person's name for an address or a login. It is numbered once the names start to repeat.
fn handle(at: Position, separator: &str) -> String {
    let round = at.index / (GIVEN_NAMES.split('|').count() * FAMILY_NAMES.split('|').count());
    let name = person(at.index).to_lowercase().replace(' ', separator);
    if round == 0 { name } else { format!("{name}{}", round + 1) }
}

fn digest(text: &str, number: usize) -> String {
    format!("{:032x}", xxh3_128(format!("{text} {number}").as_bytes()))
}

fn rfc3339(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).unwrap_or_default().to_string()
}
