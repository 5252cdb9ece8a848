//! Finds the numbers that JavaScript would change. `numbers.js` keeps them.

/// The largest integer that shares its float with no other.
pub const SAFE: f64 = ((1u64 << f64::MANTISSA_DIGITS) - 1) as f64;
/// Any float can be written in this many digits.
const FLOAT_DIGITS: usize = 17;

/// How a number would suffer from being read as a float and written again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It is an integer past 2^53.
    Integer,
    /// It has more digits or a larger exponent than a float holds.
    Long,
    /// It is a float that JavaScript may spell otherwise, as `1.0`, `1e3` and `0.10000000000000001` are.
    Respelt,
}

impl Kind {
    /// The kind of the decimal number `text`, or `None` if it comes to no harm.
    pub fn of(text: &str) -> Option<Self> {
        let unsigned = text.trim_start_matches('-');
        if unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
            let is_large = unsigned.len() > f64::DIGITS as usize && unsigned.parse().is_ok_and(|size: f64| size > SAFE);
            return if text == "-0" { Some(Self::Respelt) } else { is_large.then_some(Self::Integer) };
        }
        let size: f64 = unsigned.parse().ok()?;
        let is_usual = !unsigned.contains(['e', 'E']) && !unsigned.ends_with('0') && (1e-6..=SAFE).contains(&size);
        if is_usual && unsigned.len() <= f64::DIGITS as usize {
            return None;
        }
        let digits = significant_digits(unsigned);
        if digits == significant_digits(&format!("{size:e}")) {
            return (!is_usual).then_some(Self::Respelt);
        }
        let is_float = (1..=FLOAT_DIGITS).contains(&digits.len())
            && digits == significant_digits(&format!("{size:.*e}", digits.len() - 1));
        Some(if is_float { Self::Respelt } else { Self::Long })
    }

    /// What `numbers.js` calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::Long => "long",
            Self::Respelt => "respelt",
        }
    }
}

fn significant_digits(number: &str) -> String {
    number.split(['e', 'E']).next().unwrap_or_default().replace('.', "").trim_matches('0').to_owned()
}
