//! ArkType's definitions in strings, such as `"0 < number.integer <= 10 = 5"`.

use crate::eval::schema::{Kind, Rest, Schema};
use crate::eval::{Evaluator, Regex, Site, Value};

const MAX_DEPTH: usize = 32;

pub(super) fn parse<'a>(ev: &Evaluator<'a>, definition: &'a str, site: Site<'a>) -> Schema<'a> {
    let mut parser = Parser { ev, site, rest: definition, depth: 0 };
    parser.whole().unwrap_or_else(|| Schema {
        optional: true,
        ..Schema::ANY.inexact(ev, site, &format!("\"{definition}\" is not understood, and is left out"))
    })
}

/// One of `options`, of which `null` and `undefined` become flags, and literals one list.
pub(super) fn union<'a>(ev: &Evaluator<'a>, all: &[Schema<'a>]) -> Schema<'a> {
    let nullable = all.iter().any(|it| matches!(it.kind, Kind::Null) || it.nullable);
    let optional = all.iter().any(|it| it.optional);
    let options: Vec<_> = all.iter().filter(|it| !matches!(it.kind, Kind::Null | Kind::Never)).collect();
    let literals = options.iter().map(|it| if let Kind::Enum(values) = it.kind { Some(values) } else { None });
    let schema = match (&options[..], literals.collect::<Option<Vec<_>>>()) {
        ([], _) => return all.first().copied().unwrap_or(*Schema::ANY),
        ([only], _) => **only,
        (_, Some(values)) => Schema::of(Kind::Enum(ev.slice(&values.concat()))),
        (_, None) => {
            let options: Vec<_> = options.iter().map(|it| ev.alloc(Schema { nullable: false, ..**it })).collect();
            Schema::of(Kind::Union { options: ev.slice(&options), discriminator: None })
        }
    };
    Schema { nullable, optional, ..schema }
}

/// `schema`, where what measures it compares to `limit` as `comparator` says.
pub(super) fn bounded<'a>(
    ev: &Evaluator<'a>,
    schema: &Schema<'a>,
    comparator: &str,
    limit: Value<'a>,
    site: Site<'a>,
) -> Schema<'a> {
    let is_number = matches!(schema.kind, Kind::Number | Kind::Integer);
    let shifted = |by: f64| limit.as_number().map_or(limit, |limit| Value::Number(limit + by));
    match comparator {
        ">" if is_number => schema.limited(ev, site, "exclusiveMinimum", limit),
        "<" if is_number => schema.limited(ev, site, "exclusiveMaximum", limit),
        ">" => schema.bounded(ev, site, "min", shifted(1.0)),
        "<" => schema.bounded(ev, site, "max", shifted(-1.0)),
        ">=" => schema.bounded(ev, site, "min", limit),
        "<=" => schema.bounded(ev, site, "max", limit),
        _ => schema.bounded(ev, site, "min", limit).bounded(ev, site, "max", limit),
    }
}

/// What a keyword such as `string.email` accepts.
pub(super) fn keyword<'a>(ev: &Evaluator<'a>, name: &str, site: Site<'a>) -> Option<Schema<'a>> {
    let text = |keyword, value| Schema::STRING.with(ev, keyword, Value::Str(value));
    let steps: Vec<_> = name.split('.').collect();
    let schema = match steps[..] {
        ["string"] | ["string", "trim" | "lower" | "upper" | "capitalize" | "normalize"] => *Schema::STRING,
        ["number"] | ["number", "safe"] => *Schema::NUMBER,
        ["bigint"] | ["number", "integer" | "epoch"] => *Schema::INTEGER,
        ["boolean"] => *Schema::BOOLEAN,
        [literal @ ("true" | "false")] => Schema::of(Kind::Enum(ev.slice(&[Value::Bool(literal == "true")]))),
        ["null"] => Schema::of(Kind::Null),
        ["undefined"] => *Schema::ABSENT,
        ["never"] => Schema::of(Kind::Never),
        ["unknown", ..] => *Schema::ANY,
        ["object"] => Schema::of(Kind::Object { fields: &[], rest: Rest::Ignored }),
        ["Array"] => Schema::of(Kind::Array(Schema::ANY)),
        ["Date"] => *Schema::DATE,
        ["File" | "Blob"] => Schema::of(Kind::File),
        ["string", "email"] => text("format", "email"),
        ["string", "url", ..] => text("format", "uri"),
        ["string", "uuid", ..] => text("format", "uuid"),
        ["string", "date"] | ["string", "date", "iso" | "parse", ..] => text("format", "date-time"),
        ["string", "ip", "v4"] => text("format", "ipv4"),
        ["string", "ip", "v6"] => text("format", "ipv6"),
        ["string", "base64"] => text("contentEncoding", "base64"),
        ["string", "alpha"] => text("pattern", "^[A-Za-z]*$"),
        ["string", "alphanumeric"] => text("pattern", r"^[\dA-Za-z]*$"),
        ["string", "digits"] => text("pattern", r"^\d*$"),
        ["string", "hex"] => text("pattern", r"^[\dA-Fa-f]+$"),
        ["string", "integer", ..] => text("pattern", r"^-?\d+$"),
        ["string", "numeric", ..] => Schema::STRING.noting(ev, Some("A number as text.")),
        ["string", "json", ..] => Schema::STRING.noting(ev, Some("JSON as text.")),
        ["string", ..] => Schema::STRING.unexpressed(ev, site, name),
        _ => return None,
    };
    Some(match steps[..] {
        [_, "integer" | "numeric", "parse"] => schema.piped(ev, Schema::NUMBER),
        [.., "parse"] => schema.piped(ev, Schema::ANY),
        _ => schema,
    })
}

struct Parser<'e, 'a> {
    ev: &'e Evaluator<'a>,
    site: Site<'a>,
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'_, 'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let taken;
        (taken, self.rest) = rest.split_at(rest.find(|c| !accepts(c)).unwrap_or(rest.len()));
        taken
    }

    fn whole(&mut self) -> Option<Schema<'a>> {
        let mut schema = self.union()?;
        if self.eat("=") {
            schema.default = Some(match self.operand()?.kind {
                Kind::Enum(&[value]) => value,
                _ => Value::Null,
            });
        }
        schema.optional |= self.eat("?");
        self.rest.trim().is_empty().then_some(schema)
    }

    fn union(&mut self) -> Option<Schema<'a>> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < MAX_DEPTH)?;
        let mut options = vec![self.intersection()?];
        while !self.rest.trim_start().starts_with("|>") && self.eat("|") {
            options.push(self.intersection()?);
        }
        let schema = union(self.ev, &options);
        let schema = if self.eat("|>") { schema.piped(self.ev, self.ev.alloc(self.union()?)) } else { schema };
        self.depth -= 1;
        Some(schema)
    }

    fn intersection(&mut self) -> Option<Schema<'a>> {
        let mut schema = self.constrained()?;
        while self.eat("&") {
            schema = schema.combined(self.ev, &self.constrained()?);
        }
        Some(schema)
    }

    fn comparator(&mut self) -> Option<&'static str> {
        ["<=", ">=", "==", "<", ">"].into_iter().find(|comparator| self.eat(comparator))
    }

    fn number(&mut self) -> Option<Value<'a>> {
        self.take_while(|c| c.is_ascii_digit() || "-.".contains(c)).parse().ok().map(Value::Number)
    }

    fn constrained(&mut self) -> Option<Schema<'a>> {
        let (ev, start) = (self.ev, self.rest);
        let lower = self.number().and_then(|limit| Some((limit, self.comparator()?)));
        if lower.is_none() {
            self.rest = start;
        }
        let mut schema = self.operand()?;
        loop {
            let before = self.rest;
            schema = if self.eat("[]") {
                Schema::of(Kind::Array(ev.alloc(schema)))
            } else if self.eat("%") {
                Schema { kind: Kind::Integer, ..schema }.limited(ev, self.site, "multipleOf", self.number()?)
            } else if self.eat("#") {
                self.take_while(char::is_alphanumeric);
                schema
            } else if let Some((comparator, limit)) = self.comparator().and_then(|it| Some((it, self.number()?))) {
                bounded(ev, &schema, comparator, limit, self.site)
            } else {
                // Such a `>` ends the arguments of a generic.
                self.rest = before;
                break;
            };
        }
        Some(lower.map_or(schema, |(limit, it)| bounded(ev, &schema, &it.replace('<', ">"), limit, self.site)))
    }

    fn operand(&mut self) -> Option<Schema<'a>> {
        let ev = self.ev;
        let literal = |value| Some(Schema::of(Kind::Enum(ev.slice(&[value]))));
        match self.rest.trim_start().chars().next()? {
            '(' => self.eat("(").then(|| self.union())?.filter(|_| self.eat(")")),
            '/' => {
                let regex = Value::Regex(ev.alloc(Regex { source: self.enclosed('/')?, flags: "" }));
                Some(Schema::STRING.matching(ev, self.site, regex))
            }
            quote @ ('\'' | '"') => literal(Value::Str(self.enclosed(quote)?)),
            '0'..='9' | '-' => literal(self.number()?),
            _ => match self.take_while(|c| c.is_alphanumeric() || c == '.') {
                "Record" if self.eat("<") => {
                    let (key, value) =
                        (self.union().filter(|_| self.eat(","))?, self.union().filter(|_| self.eat(">"))?);
                    Some(Schema::of(Kind::Record { key: ev.alloc(key), value: ev.alloc(value), exhaustive: true }))
                }
                "Array" if self.eat("<") => {
                    Some(Schema::of(Kind::Array(ev.alloc(self.union().filter(|_| self.eat(">"))?))))
                }
                name => keyword(ev, name, self.site),
            },
        }
    }

    fn enclosed(&mut self, mark: char) -> Option<&'a str> {
        let inner = &self.rest.trim_start()[1..];
        let (end, _) = inner.match_indices(mark).find(|(at, _)| !inner[..*at].ends_with('\\'))?;
        self.rest = &inner[end + 1..];
        Some(&inner[..end])
    }
}
