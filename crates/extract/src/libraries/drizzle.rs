//! Drizzle's tables, as far as schemas and responses are derived from them.
//!
//! Tables and queries stay foreign values: the chain of calls that built one says all that is needed.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::eval::schema::{Field, Kind, Rest, Schema};
use crate::eval::{Call, Evaluator, Foreign, Package, Property, Site, Value};

pub struct Drizzle<'a> {
    ev: &'a Evaluator<'a>,
    /// What a query of all columns gives, by the table's identity.
    whole_rows: RefCell<FxHashMap<Option<usize>, &'a Schema<'a>>>,
}

impl<'a> Drizzle<'a> {
    pub fn new(ev: &'a Evaluator<'a>) -> Self {
        Self { ev, whole_rows: RefCell::default() }
    }

    fn whole_row(&self, table: Value<'a>) -> Option<&'a Schema<'a>> {
        let known = self.whole_rows.borrow().get(&table.identity()).copied();
        let schema = known.or_else(|| Some(self.ev.alloc(row(self.ev, columns(self.ev, table)?, Purpose::Select))))?;
        self.whole_rows.borrow_mut().insert(table.identity(), schema);
        Some(schema)
    }
}

impl<'a> Package<'a> for Drizzle<'a> {
    fn member(&'a self, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
        member(self.ev, owner, name)
    }

    fn call(&'a self, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
        derive_schema(self.ev, callee, call)
    }

    fn awaited(&'a self, promise: &'a Foreign<'a>) -> Option<Value<'a>> {
        rows(self, promise)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Select,
    Insert,
    Update,
}

fn is_drizzle(foreign: &Foreign<'_>) -> bool {
    foreign.package.starts_with("drizzle-")
}

fn member<'a>(ev: &Evaluator<'a>, owner: &'a Foreign<'a>, name: &'a str) -> Option<Value<'a>> {
    match name {
        _ if !is_drizzle(owner) || owner.args.is_none() => None,
        "enumValues" => allowed_values(ev, owner),
        "$inferSelect" => Some(Value::Typed(ev.alloc(row(ev, columns(ev, Value::Foreign(owner))?, Purpose::Select)))),
        _ => Some(ev.option(columns(ev, Value::Foreign(owner))?, name)).filter(|column| !column.is_nullish()),
    }
}

/// `createInsertSchema(table, refinements)` and its kin.
fn derive_schema<'a>(ev: &Evaluator<'a>, callee: &'a Foreign<'a>, call: &Call<'a>) -> Option<Value<'a>> {
    let purpose = match callee.name {
        _ if !is_drizzle(callee) => return None,
        "createSelectSchema" => Purpose::Select,
        "createInsertSchema" => Purpose::Insert,
        "createUpdateSchema" => Purpose::Update,
        _ => return None,
    };
    let Some(columns) = columns(ev, call.arg(0)) else {
        let Value::Foreign(declared) = call.arg(0) else { return None };
        return Some(ev.schema(ev.enum_of(allowed_values(ev, declared)?)?));
    };
    let plain = row(ev, columns, purpose);
    let refined = plain.with_fields(ev, |field| {
        Some(match ev.option(call.arg(1), field.name) {
            Value::Undefined => *field.schema,
            refine @ Value::Function(_) => {
                let bare = Schema { optional: false, nullable: false, ..*field.schema };
                // Early versions pass the whole shape instead of the column's schema.
                let result = [ev.schema(bare), ev.shape_of(ev.alloc(plain))]
                    .into_iter()
                    .map(|it| ev.call(refine, &Call::at(call.site, [it])));
                let result = result.into_iter().find(|it| matches!(it, Value::Schema(_))).unwrap_or(Value::Unknown);
                let schema = ev.schema_in(result, call.site);
                Schema {
                    optional: schema.optional || field.schema.optional,
                    nullable: schema.nullable || field.schema.nullable,
                    ..*schema
                }
            }
            replacement => *ev.schema_in(replacement, call.site),
        })
    });
    Some(ev.schema(refined))
}

/// What `db.select().from(table)` or `db.insert(table).returning()` resolves to.
fn rows<'a>(drizzle: &Drizzle<'a>, query: &'a Foreign<'a>) -> Option<Value<'a>> {
    let ev = drizzle.ev;
    let link = |names: &[&str]| query.chain().find(|link| link.args.is_some() && names.contains(&link.name));
    let selection = link(&["select", "selectDistinct", "returning"])?;
    let whole = drizzle.whole_row(link(&["from", "insert", "update", "delete"])?.arg(0))?;
    let has_outer_join = link(&["leftJoin", "rightJoin", "fullJoin"]).is_some();
    let row = match selection.arg(0) {
        Value::Undefined if !has_outer_join && link(&["innerJoin"]).is_none() => *whole,
        chosen @ Value::Object(_) => row(ev, chosen, Purpose::Select).with_fields(ev, |field| {
            Some(Schema { nullable: field.schema.nullable || has_outer_join, ..*field.schema })
        }),
        _ => return None,
    };
    let row =
        if query.name == "get" { Schema { optional: true, ..row } } else { Schema::of(Kind::Array(ev.alloc(row))) };
    Some(Value::Typed(ev.alloc(row)))
}

/// The object of a table's columns.
fn columns<'a>(ev: &Evaluator<'a>, table: Value<'a>) -> Option<Value<'a>> {
    let Value::Foreign(table) = table else { return None };
    let table = if table.name == "enableRLS" { table.owner? } else { table };
    let is_table = table.name.ends_with("Table")
        || table.name == "table"
        || table.name.is_empty() && table.owner_name().ends_with("TableCreator");
    match table.arg(1) {
        _ if !is_drizzle(table) || !is_table => None,
        columns @ Value::Object(_) => Some(columns),
        // `pgTable("users", (t) => ({ id: t.uuid() }))`
        build @ Value::Function(function) => {
            Some(ev.call(build, &Call::at(function.site(), [ev.package(table.package, table.importer)])))
        }
        _ => None,
    }
}

fn allowed_values<'a>(ev: &Evaluator<'a>, column: &'a Foreign<'a>) -> Option<Value<'a>> {
    column.chain().find_map(|link| {
        let mut args = link.args?.iter().copied();
        match link.name {
            "pgEnum" | "mysqlEnum" | "enum" => args.next_back(),
            "text" | "varchar" | "char" => {
                args.map(|options| ev.option(options, "enum")).find(|values| !values.is_nullish())
            }
            _ => None,
        }
    })
}

fn row<'a>(ev: &Evaluator<'a>, columns: Value<'a>, purpose: Purpose) -> Schema<'a> {
    let field = |(name, property): (&'a str, Property<'a>)| {
        let schema = match property.value {
            Value::Foreign(built) if is_drizzle(built) => column(ev, built, purpose)?,
            _ => Schema { optional: true, ..*Schema::ANY },
        };
        let comment = property.site.and_then(Site::comment).map(|comment| ev.text(&comment));
        Some(Field { name, schema: ev.alloc(Schema { comment, ..schema }) })
    };
    let (entries, unknown) = ev.entries(columns);
    let fields: Vec<_> = entries.into_iter().filter_map(field).collect();
    Schema::of(Kind::Object {
        fields: ev.slice(&fields),
        rest: if unknown.is_some() { Rest::Unknown } else { Rest::Ignored },
    })
}

/// Absent for a column that cannot be written.
fn column<'a>(ev: &Evaluator<'a>, built: &'a Foreign<'a>, purpose: Purpose) -> Option<Schema<'a>> {
    let has = |test: fn(&str) -> bool| built.chain().any(|link| test(link.name));
    if purpose != Purpose::Select && has(|name| name.starts_with("generatedAlways")) {
        return None;
    }
    let base = built.chain().filter(|link| link.args.is_some()).last().unwrap_or(built);
    let option = |name| base.args.unwrap_or_default().iter().map(|it| ev.option(*it, name)).find(|it| !it.is_nullish());
    let mut schema = match (base.name, option("mode").and_then(Value::as_str)) {
        _ if let Some(values) = allowed_values(ev, built) => ev.enum_of(values).unwrap_or(*Schema::STRING),
        (_, Some("json" | "bigint")) => *Schema::ANY,
        ("boolean", _) | (_, Some("boolean")) => *Schema::BOOLEAN,
        (_, Some("string")) => *Schema::STRING,
        ("timestamp" | "datetime", _) | (_, Some("date" | "timestamp" | "timestamp_ms")) => *Schema::DATE,
        (
            "integer" | "int" | "tinyint" | "smallint" | "mediumint" | "bigint" | "serial" | "smallserial"
            | "bigserial",
            _,
        ) => *Schema::INTEGER,
        ("real" | "float" | "double" | "doublePrecision", _) | (_, Some("number")) => *Schema::NUMBER,
        ("uuid", _) => Schema::STRING.with(ev, "format", Value::Str("uuid")),
        ("varchar" | "text", _) if let Some(length) = option("length") => Schema::STRING.with(ev, "maxLength", length),
        ("text" | "varchar" | "char" | "numeric" | "decimal" | "time" | "inet", _) => *Schema::STRING,
        _ => *Schema::ANY,
    };
    if has(|name| name == "array") {
        schema = Schema::of(Kind::Array(ev.alloc(schema)));
    }
    let nullable = !has(|name| matches!(name, "notNull" | "primaryKey") || name.ends_with("serial"));
    let is_row_id =
        base.package.ends_with("sqlite-core") && base.name.starts_with("int") && has(|name| name == "primaryKey");
    let has_default = is_row_id
        || has(|name| {
            ["default", "$default", "$onUpdate", "generated", "autoincrement"].iter().any(|it| name.starts_with(it))
                || name.ends_with("serial")
        });
    let optional = purpose == Purpose::Update || purpose == Purpose::Insert && (nullable || has_default);
    Some(Schema { optional, nullable, ..schema })
}
