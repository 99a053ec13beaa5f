//! The constants that fit in the immediate of an `orr`, an `fmov` or a `movi`.

use crate::machine::View;

/// A run of ones, rotated right within `width` bits, and repeated.
fn pattern(width: u32, ones: u32, rotation: u32) -> u64 {
    let element = u64::MAX >> (64 - ones);
    (element * (u64::MAX / (u64::MAX >> (64 - width)))).rotate_right(rotation)
}

/// What the fields `N:immr:imms` of a logical instruction stand for.
pub fn decode_logical(fields: i64, view: View) -> Option<u64> {
    let (n, immr, imms) = (
        fields as u32 >> 12,
        fields as u32 >> 6 & 63,
        fields as u32 & 63,
    );
    let width = 1 << (n << 6 | !imms & 63).checked_ilog2()?;
    let ones = imms % width + 1;
    (width <= 64 && ones < width).then(|| pattern(width, ones, immr) & view.mask())
}

pub fn encode_logical(bits: u64, view: View) -> Option<i64> {
    let bits = if view == View::W {
        bits | bits << 32
    } else {
        bits
    };
    let mut widths = [2, 4, 8, 16, 32, 64].into_iter();
    let width = widths.find(|width| bits.rotate_right(*width) == bits)?;
    let ones = bits.count_ones() * width / 64;
    (1..width).contains(&ones).then_some(())?;
    let immr = (0..width).find(|rotation| pattern(width, ones, *rotation) == bits)?;
    let imms = !(2 * width - 1) & 63 | (ones - 1);
    Some(((width / 64) << 12 | immr << 6 | imms).into())
}

/// The number with this sign, three bits of exponent and four of fraction.
pub fn decode_float(field: i64, view: View) -> u64 {
    let (sign, is_small, rest) = (field as u64 >> 7 & 1, field & 64 != 0, field as u64 & 63);
    match view {
        View::S => sign << 31 | (if is_small { 0x1f } else { 0x20 }) << 25 | rest << 19,
        _ => sign << 63 | (if is_small { 0xff } else { 0x100 }) << 54 | rest << 48,
    }
}

pub fn encode_float(bits: u64, view: View) -> Option<i64> {
    (0..256).find(|field| decode_float(*field, view) == bits)
}

/// Each bit of the field fills a byte.
pub fn decode_mask(field: i64) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| (field >> byte & 1) as u8 * 0xff))
}

pub fn encode_mask(bits: u64) -> Option<i64> {
    let field = (0..8)
        .map(|byte| (bits >> (8 * byte) & 1) << byte)
        .sum::<u64>() as i64;
    (decode_mask(field) == bits).then_some(field)
}

/// A shifted byte in each of two words.
pub fn decode_words(byte: i64, shift: i64) -> u64 {
    ((byte as u64 & 0xff) << (shift & 24)) * 0x1_0000_0001
}

pub fn encode_words(bits: u64) -> Option<(i64, i64)> {
    let shift = i64::from(bits.trailing_zeros() & 24);
    let byte = (bits >> shift & 0xff) as i64;
    (decode_words(byte, shift) == bits).then_some((byte, shift))
}
