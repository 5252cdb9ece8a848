//! What is wrong with a body that is not quite what it claims to be.

use std::fmt;

use serde::de::IgnoredAny;

use crate::json::MAX_DEPTH;

/// A body that cannot be read as its media type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the body cannot be read as {format}: {cause}")]
pub struct Malformed {
    /// Such as `JSON`.
    pub format: &'static str,
    /// Why.
    pub cause: Cause,
}

/// Why a body cannot be read. Lines and columns count from 1, columns in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// It ends within a value.
    #[error("it is cut off at line {line}, column {column}")]
    CutOff { line: usize, column: usize },
    /// Something stands where it may not.
    #[error("it has a syntax error at line {line}, column {column}")]
    Syntax { line: usize, column: usize },
    /// It is well formed, but too deep to read.
    #[error("it nests deeper than {MAX_DEPTH} levels")]
    TooDeep,
    /// As JSON, which repeats the names in each row, it would grow out of all proportion.
    #[error("its column names are too long for so many rows")]
    TooWide,
    /// It has text, but no event.
    #[error("it holds no event")]
    NoEvents,
}

impl Cause {
    /// Why `json`, which starts after `lines` other lines, is not one JSON value.
    pub(crate) fn in_json(json: &str, lines: usize) -> Self {
        match serde_json::from_str::<IgnoredAny>(json) {
            Ok(_) => Self::TooDeep,
            Err(error) if error.is_eof() => Self::CutOff { line: lines + error.line(), column: error.column() },
            Err(error) => Self::Syntax { line: lines + error.line(), column: error.column() },
        }
    }
}

/// How a body that breaks its format was read all the same. Whoever gets its values should be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    /// `NaN`, `Infinity` and `-Infinity`, which JSON cannot hold, are read as strings.
    NonFiniteNumbers,
    /// Several JSON values, one after another, are read as an array of them.
    JsonLines,
    /// Some rows of CSV have fewer or more cells than the header has names.
    UnevenRows {
        /// The first of them, counted from 1 below the header.
        first: usize,
    },
}

impl fmt::Display for Repair {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NonFiniteNumbers => formatter.write_str("NaN and Infinity are read as strings"),
            Self::JsonLines => formatter.write_str("JSON Lines, read as an array"),
            Self::UnevenRows { first } => {
                write!(formatter, "CSV rows do not all match the header, from row {first}; extra cells are in _extra")
            }
        }
    }
}
