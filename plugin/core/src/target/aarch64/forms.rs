//! What the names of AArch64's opcodes say.

use crate::machine::{Element, View};

impl Element {
    pub const W: Element = Element::plain(4, View::W);
    pub const X: Element = Element::plain(8, View::X);
    pub const S: Element = Element::plain(4, View::S);
    pub const D: Element = Element::plain(8, View::D);
    pub const Q: Element = Element::plain(16, View::Q);
    pub const SW: Element = Element::signed(4, View::X);

    fn from_name(name: &str) -> Option<Element> {
        Some(match name {
            "BB" => Element::plain(1, View::W),
            "HH" => Element::plain(2, View::W),
            "B" => Element::plain(1, View::B),
            "H" => Element::plain(2, View::H),
            "W" => Element::W,
            "X" => Element::X,
            "S" => Element::S,
            "D" => Element::D,
            "Q" => Element::Q,
            "SBW" => Element::signed(1, View::W),
            "SBX" => Element::signed(1, View::X),
            "SHW" => Element::signed(2, View::W),
            "SHX" => Element::signed(2, View::X),
            "SW" => Element::SW,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Addressing {
    Scaled,
    Unscaled,
    PreIndex,
    PostIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct AccessForm {
    pub is_store: bool,
    pub is_pair: bool,
    pub element: Element,
    pub addressing: Addressing,
}

impl AccessForm {
    /// The bytes that one unit of the immediate stands for.
    pub fn scale(self) -> i64 {
        if self.is_pair || self.addressing == Addressing::Scaled {
            self.element.size.into()
        } else {
            1
        }
    }

    fn from_name(name: &str) -> Option<AccessForm> {
        let (is_store, rest) = match name.split_at_checked(2)? {
            ("LD", rest) => (false, rest),
            ("ST", rest) => (true, rest),
            _ => return None,
        };
        let (element, suffix) = rest.split_at(rest.find(char::is_lowercase)?);
        let (kind, element) =
            element.split_at_checked(if element.starts_with('U') { 2 } else { 1 })?;
        let addressing = match (kind, suffix) {
            ("R", "ui") | ("P", "i") => Addressing::Scaled,
            ("UR", "i") => Addressing::Unscaled,
            ("R" | "P", "pre") => Addressing::PreIndex,
            ("R" | "P", "post") => Addressing::PostIndex,
            _ => return None,
        };
        Some(AccessForm {
            is_store,
            is_pair: kind == "P",
            element: Element::from_name(element)?,
            addressing,
        })
    }
}

/// The opcodes whose meaning Dovetail knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Access(AccessForm),
    Add,
    Subtract,
    AddShifted(View),
    SubtractShifted(View),
    OrShifted(View),
    OrNotShifted(View),
    OrImmediate(View),
    OrVector,
    MoveFloat(View),
    MoveFloatImmediate(View),
    MoveVectorImmediate(View),
    /// One byte, shifted, in both words of a D register.
    MoveWordsImmediate,
    MoveWide(View),
    MoveWideNot(View),
    MoveKeep(View),
    SignedBitfield,
    Page,
    Kill,
    CallFrameSetup,
    CallFrameDestroy,
}

impl Form {
    pub fn from_name(name: &str) -> Option<Form> {
        Some(match name {
            "ADDXri" => Form::Add,
            "SUBXri" => Form::Subtract,
            "ADDWrs" => Form::AddShifted(View::W),
            "ADDXrs" => Form::AddShifted(View::X),
            "SUBWrs" => Form::SubtractShifted(View::W),
            "SUBXrs" => Form::SubtractShifted(View::X),
            "ORNWrs" => Form::OrNotShifted(View::W),
            "ORNXrs" => Form::OrNotShifted(View::X),
            "ORRWri" => Form::OrImmediate(View::W),
            "ORRXri" => Form::OrImmediate(View::X),
            "FMOVSi" => Form::MoveFloatImmediate(View::S),
            "FMOVDi" => Form::MoveFloatImmediate(View::D),
            "ORRWrs" => Form::OrShifted(View::W),
            "ORRXrs" => Form::OrShifted(View::X),
            "ORRv16i8" => Form::OrVector,
            "FMOVSr" => Form::MoveFloat(View::S),
            "FMOVDr" => Form::MoveFloat(View::D),
            "MOVID" => Form::MoveVectorImmediate(View::D),
            "MOVIv2d_ns" => Form::MoveVectorImmediate(View::Q),
            "MOVIv2i32" => Form::MoveWordsImmediate,
            "MOVZWi" => Form::MoveWide(View::W),
            "MOVZXi" => Form::MoveWide(View::X),
            "MOVNWi" => Form::MoveWideNot(View::W),
            "MOVNXi" => Form::MoveWideNot(View::X),
            "MOVKWi" => Form::MoveKeep(View::W),
            "MOVKXi" => Form::MoveKeep(View::X),
            "SBFMXri" => Form::SignedBitfield,
            "ADRP" => Form::Page,
            "KILL" => Form::Kill,
            "ADJCALLSTACKDOWN" => Form::CallFrameSetup,
            "ADJCALLSTACKUP" => Form::CallFrameDestroy,
            _ => Form::Access(AccessForm::from_name(name)?),
        })
    }
}
