//! The arguments by which an operation may choose a page and its size.

use apilens_spec::{Argument, Location, Operation, Place, Schema, Side, Type, scalar};
use apilens_words::paging::Purpose;
use serde_json::{Map, Value};

use crate::graphql;

/// A call's values, by the names of the operation's arguments.
pub type Arguments = Map<String, Value>;

/// How deep within an object argument controls are looked for.
const DEEPEST: usize = 2;

/// An argument, or a field within one, that has or might have to do with pages.
#[derive(Clone)]
pub struct Control {
    /// The argument's name, and then the keys that lead to the field.
    pub path: Vec<String>,
    /// Its own name on the wire.
    pub name: String,
    pub purpose: Option<Purpose>,
    pub schema: Schema,
    pub(crate) description: String,
    /// `None` within the body.
    location: Option<Location>,
}

impl Control {
    fn new(path: Vec<String>, name: &str, schema: &Schema, description: &str, location: Option<Location>) -> Self {
        let (name, schema, description) = (name.to_owned(), schema.clone(), description.to_owned());
        let mut control = Self { path, name, purpose: None, schema, description, location };
        control.purpose = control.guess_purpose();
        control
    }

    fn of_argument(argument: &Argument, operation: &Operation) -> Self {
        let (name, location) = match &argument.place {
            Place::Parameter(index) => {
                (&operation.parameters[*index].name, Some(operation.parameters[*index].location))
            }
            Place::BodyField(name) => (name, None),
            Place::Body => (&argument.name, None),
        };
        Self::new(vec![argument.name.clone()], name, &argument.schema, &argument.description, location)
    }

    /// One for each argument, whatever it is for.
    pub(crate) fn candidates(operation: &Operation) -> impl Iterator<Item = Self> {
        operation.arguments.iter().map(|argument| Self::of_argument(argument, operation))
    }

    /// The argument that a rule names, or the field at a dot path within one.
    pub(crate) fn named(name: &str, operation: &Operation) -> Option<Self> {
        let arguments = || Self::candidates(operation);
        let within = |argument: Self| {
            let keys = name.strip_prefix(&argument.name)?.strip_prefix('.')?;
            keys.split('.').try_fold(argument, |holder, key| {
                let open = || (!holder.schema.has_properties()).then(Schema::any);
                Some(holder.field(key, &holder.schema.property(key).or_else(open)?))
            })
        };
        arguments()
            .find(|argument| argument.path[0] == name || argument.name == name)
            .or_else(|| arguments().find_map(within))
    }

    fn field(&self, name: &str, schema: &Schema) -> Self {
        Self::new([&self.path[..], &[name.into()]].concat(), name, schema, &schema.description, self.location)
    }

    fn guess_purpose(&self) -> Option<Purpose> {
        let parent = self.path.iter().rev().nth(1).map(|parent| format!("{parent}{}", self.name));
        let named = Purpose::of_name(&self.name).or_else(|| Purpose::of_name(&parent?));
        let vague = || Purpose::of_vague_name(&self.name).filter(|_| self.is_number() || self.schema.types.is_empty());
        let purpose = named.or_else(|| Purpose::of_description(&self.description, self.is_number())).or_else(vague)?;
        let may_be_time = named.is_none() || matches!(purpose, Purpose::After | Purpose::Before);
        let is_time = || {
            Purpose::is_about_time(&self.name)
                || Purpose::is_about_time(&self.description) && !self.description.contains("cursor")
        };
        (!(may_be_time && !matches!(purpose, Purpose::Cursor | Purpose::Size) && is_time())).then_some(purpose)
    }

    /// Whether it takes a value that an API could hand out: not a flag, a date or one of a few words.
    fn is_open(&self) -> bool {
        let is_date = self.schema.format.as_ref().is_some_and(|format| format.contains("date"));
        let is_listed = !self.schema.values.is_empty() && self.purpose != Some(Purpose::Size);
        let is_compound = self.schema.is(Type::Array) || self.schema.is(Type::Object);
        !is_date
            && !is_listed
            && !self.schema.is(Type::Boolean)
            && (!is_compound || self.purpose == Some(Purpose::Cursor))
    }

    pub(crate) fn is_in_query(&self) -> bool {
        matches!(self.location, Some(Location::Query | Location::QueryString))
    }

    pub(crate) fn is_in_path(&self) -> bool {
        self.location == Some(Location::Path)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.schema.is(Type::Integer) || self.schema.is(Type::Number)
    }

    pub(crate) fn is_counter(&self) -> bool {
        self.purpose.is_some_and(Purpose::is_counter)
    }

    /// The dot path by which a caller knows it.
    pub fn label(&self) -> String {
        self.path.join(".")
    }

    /// What a call gives for it.
    pub fn value<'a>(&self, arguments: &'a Arguments) -> Option<&'a Value> {
        let (argument, keys) = self.path.split_first()?;
        keys.iter().try_fold(arguments.get(argument)?, |value, key| value.get(key)).filter(|value| !value.is_null())
    }

    pub(crate) fn number(&self, arguments: &Arguments) -> Option<u64> {
        scalar(self.value(arguments)?).parse().ok()
    }

    /// Gives it a value, with digits in the type that it declares.
    pub fn set(&self, arguments: &mut Arguments, value: Value) {
        let Some((argument, keys)) = self.path.split_first() else { return };
        let place = keys.iter().fold(arguments.entry(argument).or_insert(Value::Null), |holder, key| {
            if !holder.is_object() {
                *holder = Map::new().into();
            }
            &mut holder[key]
        });
        *place = match &value {
            Value::String(text) if self.is_number() => text.parse().map_or(value, Value::Number),
            Value::Number(number) if self.schema.types == [Type::String] => number.to_string().into(),
            _ => value,
        };
    }

    /// Whether the document says that this counter starts at 0 or at 1.
    pub fn stated_origin(&self) -> Option<u64> {
        let text = self.description.to_lowercase().replace('-', " ").replace("zero", "0").replace("one ", "1 ");
        let says = |origin: &u64| {
            let phrases = [
                format!("{origin} based"),
                format!("{origin} index"),
                format!("from {origin}"),
                format!("at {origin}"),
                format!("with {origin}"),
                format!("({origin}.."),
            ];
            phrases.iter().any(|phrase| text.contains(phrase))
        };
        let minimum = || self.schema.minimum.as_ref().filter(|minimum| !minimum.exclusive)?.value.as_u64();
        let default = self.schema.default.as_ref().and_then(|default| scalar(default).parse().ok());
        default.or_else(|| [0, 1].into_iter().find(says)).or_else(minimum).filter(|origin| *origin <= 1)
    }

    /// The largest value that the document allows, in the schema or in words such as "max 100".
    pub(crate) fn stated_maximum(&self) -> Option<u64> {
        let in_words = || {
            let words = apilens_words::words(&self.description);
            let after_max = words.iter().skip_while(|word| !["max", "maximum"].contains(&word.as_str())).skip(1);
            after_max.take(3).find(|word| !["is", "of", "value"].contains(&word.as_str()))?.parse().ok()
        };
        let bound = self.schema.maximum.as_ref();
        bound.and_then(|bound| bound.value.as_u64()?.checked_sub(bound.exclusive.into())).or_else(in_words)
    }
}

/// The controls of one operation.
#[derive(Clone, Default)]
pub struct Controls(pub(crate) Vec<Control>);

impl Controls {
    pub fn of(operation: &Operation) -> Self {
        let mut controls = Self::default();
        // A variable of the path names the collection.
        Control::candidates(operation)
            .filter(|control| !control.is_in_path())
            .for_each(|control| controls.add(control));
        controls.settle_first();
        controls
    }

    fn add(&mut self, control: Control) {
        if control.path.len() <= DEEPEST && !control.schema.is(Type::Array) {
            for field in control.schema.fields(Side::Request) {
                self.add(control.field(&field.name, &field.schema));
            }
        }
        self.0.extend(
            Some(control).filter(|control| control.is_open() && (control.path.len() == 1 || control.purpose.is_some())),
        );
    }

    /// `first` is a size, unless something else is.
    fn settle_first(&mut self) {
        let sizes = self.with_purpose(Purpose::Size).filter(|size| size.name != "last").count();
        let is_first = |control: &&mut Control| control.name == "first" && control.purpose == Some(Purpose::Size);
        self.0
            .iter_mut()
            .filter(is_first)
            .filter(|_| sizes > 1)
            .for_each(|first| first.purpose = Some(Purpose::Offset));
    }

    /// The controls that only a call shows: keys in an object that the document leaves open, and the variables of a
    /// GraphQL query.
    pub(crate) fn only_in(&self, arguments: &Arguments) -> Vec<Control> {
        let mut found = vec![];
        for (name, value) in arguments {
            gather(&mut vec![name.clone()], value, &mut found);
        }
        found.retain(|control| self.0.iter().all(|known| known.path != control.path || known.purpose.is_none()));
        found
    }

    /// The control with a purpose. One that its name gives away comes before one that only a description does.
    pub fn get(&self, purpose: Purpose) -> Option<&Control> {
        self.with_purpose(purpose).min_by_key(|control| Purpose::of_name(&control.name).is_none())
    }

    pub fn with_purpose(&self, purpose: Purpose) -> impl Iterator<Item = &Control> {
        self.0.iter().filter(move |control| control.purpose == Some(purpose))
    }

    /// All that are known to have to do with pages.
    pub fn known(&self) -> impl Iterator<Item = &Control> {
        self.0.iter().filter(|control| control.purpose.is_some())
    }
}

fn gather(path: &mut Vec<String>, value: &Value, found: &mut Vec<Control>) {
    let untyped = |path: Vec<String>, name: &str| Control::new(path, name, &Schema::any(), "", None);
    let (name, holder) = path.split_last().map_or(("", &[][..]), |(name, holder)| (name.as_str(), holder));
    match value {
        Value::Object(members) if path.len() <= DEEPEST => {
            for (key, member) in members {
                path.push(key.clone());
                gather(path, member, found);
                path.pop();
            }
        }
        Value::String(query) if graphql::is_document(name, query) => {
            // A variable has the purpose of the argument that it is given to.
            for (argument, variable) in graphql::variables(query) {
                let control = untyped([holder, &["variables".into(), variable.into()]].concat(), argument);
                found.retain(|known| known.path != control.path || control.purpose.is_none());
                found.extend(Some(control).filter(|control| control.purpose.is_some()));
            }
            found.extend(graphql::written_size(query).map(|size| untyped(path.clone(), size)));
        }
        _ if found.iter().any(|known| known.path == *path) => {}
        _ => found
            .extend(Some(untyped(path.clone(), name)).filter(|control| control.purpose.is_some() && path.len() > 1)),
    }
}
