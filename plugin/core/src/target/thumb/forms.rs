//! What the names of Thumb-2's opcodes say.

use crate::machine::{Element, View};

pub const WORD: Element = Element::plain(4, View::W);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Addressing {
    /// 32 bits long. A single access has `Positive` and `Negative` in its place.
    Offset,
    Positive,
    Negative,
    PreIndex,
    PostIndex,
    /// 16 bits long, with the offset in units of the element.
    Narrow,
    NarrowFromSp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AccessForm {
    pub is_store: bool,
    pub is_pair: bool,
    pub element: Element,
    pub addressing: Addressing,
}

/// `ldm` or `stm`, upwards from the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListForm {
    pub is_store: bool,
    pub is_narrow: bool,
    pub writes_back: bool,
}

/// The opcodes whose meaning Dovetail knows. None of them has to set the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Access(AccessForm),
    List(ListForm),
    /// With 12 plain bits, or else with 8 shifted ones and an operand that can ask for flags.
    Add {
        subtracts: bool,
        has_12_bits: bool,
    },
    AddWordsToSp,
    Move,
}

impl Form {
    pub fn from_name(name: &str) -> Option<Form> {
        let add = |subtracts, has_12_bits| {
            Some(Form::Add {
                subtracts,
                has_12_bits,
            })
        };
        let (is_narrow, rest) = match name.strip_prefix('t')? {
            "2ADDri" => return add(false, false),
            "2ADDri12" => return add(false, true),
            "2SUBri" => return add(true, false),
            "2SUBri12" => return add(true, true),
            "ADDrSPi" => return Some(Form::AddWordsToSp),
            "MOVr" => return Some(Form::Move),
            rest => rest
                .strip_prefix('2')
                .map_or((true, rest), |rest| (false, rest)),
        };
        let (is_store, rest) = match rest.split_at_checked(2)? {
            ("LD", rest) => (false, rest),
            ("ST", rest) => (true, rest),
            _ => return None,
        };
        if let "MIA" | "MIA_UPD" = rest {
            return Some(Form::List(ListForm {
                is_store,
                is_narrow,
                writes_back: rest == "MIA_UPD",
            }));
        }
        let (kind, suffix) = rest.split_at(rest.find(['i', 's', '_'])?);
        let is_pair = kind == "RD";
        let element = match kind {
            "R" | "RD" => WORD,
            "RB" => Element::plain(1, View::W),
            "RH" => Element::plain(2, View::W),
            "RSB" => Element::signed(1, View::W),
            "RSH" => Element::signed(2, View::W),
            _ => return None,
        };
        let addressing = match (is_narrow, suffix) {
            (true, "i") => Addressing::Narrow,
            (true, "spi") => Addressing::NarrowFromSp,
            (false, "i8") if is_pair => Addressing::Offset,
            (false, "i12") => Addressing::Positive,
            (false, "i8") => Addressing::Negative,
            (false, "_PRE") => Addressing::PreIndex,
            (false, "_POST") => Addressing::PostIndex,
            _ => return None,
        };
        Some(Form::Access(AccessForm {
            is_store,
            is_pair,
            element,
            addressing,
        }))
    }
}
