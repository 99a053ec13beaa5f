//! What a rewrite did, or why it was not made, for remarks and counts.

use crate::machine::InstId;
use bitflags::bitflags;
use std::fmt;

/// Why a rewrite was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    Barrier,
    Volatile,
    Misaligned,
    Alias,
    AliasLimit,
    Dependence,
    NoRegister,
    OutOfReach,
    NeedsZero,
    Mismatch,
    CpuPolicy,
    Forwarding,
    MayFault,
    ConditionalStore,
    Hotter,
    Pressure,
    LeftToLatePass,
    NoGain,
    RewriteLimit,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Miss::Barrier => "a call or an ordered instruction is between them",
            Miss::Volatile => "a volatile or atomic access is never merged",
            Miss::Misaligned => "they are not known to be aligned as a pair must be",
            Miss::Alias => "an access between them may touch the same memory",
            Miss::AliasLimit => "-dovetail-alias-check-limit was reached",
            Miss::Dependence => "one value is needed before the other can move",
            Miss::NoRegister => "no register is free, or a value cannot be renamed",
            Miss::OutOfReach => "the offset does not fit a pair, and a new base would not pay",
            Miss::NeedsZero => "a zeroed vector register would not pay",
            Miss::Mismatch => "their banks, widths or extensions differ",
            Miss::CpuPolicy => "the pair would be slower on this CPU",
            Miss::Forwarding => "a recent store may feed it, and forwarding would stall",
            Miss::MayFault => "the later load is conditional and might fault",
            Miss::ConditionalStore => "one store is conditional",
            Miss::Hotter => "the load would move to a hotter block",
            Miss::Pressure => "it could cause a spill or a copy",
            Miss::LeftToLatePass => "it is left until registers are allocated",
            Miss::NoGain => "the code would be no shorter",
            Miss::RewriteLimit => "-dovetail-limit or a limit of the search was reached",
        })
    }
}

bitflags! {
    /// What a rewrite needed, beyond moving two accesses together.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Techniques: u16 {
        const RENAMING = 1 << 0;
        const OTHER_BASE = 1 << 1;
        const NEW_BASE = 1 << 2;
        const OBJECT_BASE = 1 << 3;
        const ACROSS_BLOCKS = 1 << 4;
        const SPECULATION = 1 << 5;
        const ACROSS_CALL = 1 << 6;
        const MIXED_BANKS = 1 << 7;
        const SIGN_EXTENSION = 1 << 8;
        const WIDENING = 1 << 9;
        const RE_PAIRING = 1 << 10;
    }
}

impl Techniques {
    /// Such as `new-base`.
    pub fn names(self) -> impl Iterator<Item = String> {
        self.iter_names()
            .map(|(name, _)| name.to_lowercase().replace('_', "-"))
    }
}

/// A kind of change, as users are told of it.
#[derive(Debug)]
pub struct Kind {
    /// In `-dovetail-stats`.
    pub name: &'static str,
    /// In an optimisation record.
    pub remark: &'static str,
    pub message: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub at: InstId,
    pub kind: &'static Kind,
    pub techniques: Techniques,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.message)?;
        if !self.techniques.is_empty() {
            let names: Vec<_> = self.techniques.names().collect();
            write!(f, " ({})", names.join(", "))?;
        }
        Ok(())
    }
}
