//! Everyday words in field names, by what they say of the field.

use apilens_words::Vocabulary;

const fn words(words: &'static str) -> Vocabulary {
    Vocabulary::new(words)
}

/// Identifiers that calls take.
pub(super) const ID: Vocabulary = words("id key number iid sid gid sha symbol ticker doi");

/// Other identifiers.
pub(super) const CODE: Vocabulary =
    words("uuid guid uid code slug sku isbn arn ref reference identifier no pk hash handle ts ip version serial");

pub(super) const TITLE: Vocabulary = words(
    "title name subject headline header heading summary label login nickname display filename question word term",
);

/// Words that can stand before a title and leave it the record's own.
pub(super) const OWN: Vocabulary =
    words("display full primary web short common official friendly first last given family file public main");

pub(super) const TEXT: Vocabulary = words(
    "description desc body text message msg content comment note abstract overview snippet excerpt caption bio \
     detail answer synopsis explanation definition review preview reason",
);

pub(super) const STATE: Vocabulary = words(
    "status state conclusion phase result outcome severity priority resolution stage health condition level error",
);

pub(super) const KIND: Vocabulary = words(
    "type kind category language lang currency genre event action role tag branch path class method format mode \
     visibility section topic unit side plan tier brand model channel source environment namespace platform license \
     gender department engine image zone",
);

/// Who did or owns something.
pub(super) const PERSON: Vocabulary = words(
    "user author owner creator assignee reporter sender from to by actor customer seller buyer artist byline email \
     recipient organizer publisher acct company organization vendor merchant contact account member person requester \
     employer phone",
);

pub(super) const AMOUNT: Vocabulary = words(
    "amount price total balance cost score rating value quantity qty rate revenue salary temp temperature mag \
     magnitude open close high low volume popularity rank point",
);

pub(super) const COUNT: Vocabulary = words(
    "count num size duration length vote view like star follower download comment percent percentage average fee \
     cap change population distance weight age capacity speed stock replica",
);

pub(super) const PLACE: Vocabulary = words(
    "location address city country region place latitude longitude lat lon lng coordinate venue street node cluster",
);

pub(super) const ADDRESS: Vocabulary = words("address location");
pub(super) const TOWN: Vocabulary = words("city town locality");

pub(super) const TIME: Vocabulary = words(
    "date time timestamp datetime at on created updated modified published changed edited year dt since until \
     expires released",
);

/// The time that a record is best known by.
pub(super) const FIRST_TIME: Vocabulary = words(
    "created creation create published publication publish start started posted sent release released taken \
     occurred issued due launch submitted received effective registration registered birth born placed processed opened",
);

pub(super) const LAST_TIME: Vocabulary = words(
    "updated update modified changed edited end ended finished finish closed completed stopped resolved last activity",
);

/// Flags that amount to a state.
pub(super) const CONDITION: Vocabulary = words(
    "active enabled disabled paid private public draft merged closed completed done deleted archived verified \
     running available published success ready resolved read refunded answered online deprecated",
);

/// How the name of a flag starts.
pub(super) const FLAG_PREFIX: Vocabulary = words("is has can allow allows should use show hide");

/// Machinery and presentation, which a reader seldom wants.
pub(super) const NOISE: Vocabulary = words(
    "etag checksum fingerprint signature token secret cursor avatar gravatar thumbnail thumb icon color colour \
     background width index internal raw html formatted original truncated normalized legacy permission \
     can allow template schema self href typename object livemode tracking css style sort position offset locale \
     timezone tz md utc gmt expand revision generation graphql encoded highlight highlighted",
);

/// Objects that hold machinery and presentation.
pub(super) const INCIDENTAL: Vocabulary = words(
    "link permission setting option preference prefs flag capability image thumbnail icon avatar picture size \
     annotation managed header relationship embedded included entity facet extension verification right",
);

/// Objects whose members belong to the record as much as its own do.
pub(super) const WRAPPER: Vocabulary = words(
    "attribute property field data source node snippet metadata spec resource info detail item record result \
     response payload content value object profile basic general main sys d statistic stat metric count",
);

/// Members that hold the value which their parent names, as in `title.rendered`.
pub(super) const HOLDER: Vocabulary =
    words("value rendered content text plain t s n string display en default label date time");

/// Endings that give a unit or a notation, and leave the meaning to the word before.
pub(super) const QUALIFIER: Vocabulary =
    words("str string utc gmt local iso ms millis second sec usd eur cent byte kb en c txt in unix epoch");

pub(super) const LINK: Vocabulary = words("url uri link href permalink");

pub(super) const HREF: Vocabulary = words("href");

/// Words in the name of a record's own page.
pub(super) const OWN_PAGE: Vocabulary =
    words("url uri link permalink html web external canonical hosted download view home homepage page website");

pub(super) const BARE_ID: Vocabulary = words("id");
pub(super) const DATE: Vocabulary = words("date");
pub(super) const HEIGHT: Vocabulary = words("height");
pub(super) const WIDTH: Vocabulary = words("width");

/// In an envelope: how much there is, and whether it is all there.
pub(super) const EXTENT: Vocabulary = words("total count error warning incomplete");

pub(super) const FAULT: Vocabulary = words("error");

/// The way to the next page, and the ways back.
pub(super) const NEXT_PAGE: Vocabulary = words("next cursor");
pub(super) const EARLIER_PAGE: Vocabulary = words("prev previous first self");

pub(super) const NODE: Vocabulary = words("node");

/// The whole names of objects that serve only an API's machinery. A word would not do: `managedPolicies` are data.
pub(super) const BOOKKEEPING: [&[&str]; 2] = [&["managed", "fields"], &["expandable"]];

/// Pictures for a user interface.
pub(super) const DECORATION: Vocabulary = words("avatar gravatar thumbnail icon");

/// Members that only an account of a person has.
pub(super) const OF_PERSON: Vocabulary = words("avatar login");

/// Words in the name of a link for programs.
pub(super) const REFERENCE: Vocabulary = words("url uri link href self");

/// The two halves of a position.
pub(super) const LATITUDE: Vocabulary = words("lat latitude y northing");
pub(super) const LONGITUDE: Vocabulary = words("lon lng long longitude x easting");
