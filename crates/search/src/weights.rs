//! The numbers that ranking is tuned by are each written once, for Rust and for the [browser](crate::browser).

/// Declares `f32` constants, and `WEIGHTS`, which lists them by name.
macro_rules! weights {
    ($($(#[$comment:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$comment])* const $name: f32 = $value;)*
        pub const WEIGHTS: &[(&str, f32)] = &[$((stringify!($name), $name)),*];
    };
}

pub(crate) use weights;
