//! Sums up lines such as `Oslo;-35`, without a heap.
#![no_std]

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Station<'a> {
    pub name: &'a str,
    pub lowest: i32,
    pub highest: i32,
    pub sum: i64,
    pub count: u32,
}

/// Fills the start of `table`, sorted by name. `None` if a line is bad or the table is full.
pub fn summarise<'a, 't>(text: &'a str, table: &'t mut [Station<'a>]) -> Option<&'t [Station<'a>]> {
    let mut used = 0;
    for line in text.lines() {
        let (name, reading) = line.split_once(';')?;
        let reading: i32 = reading.trim().parse().ok()?;
        let known = table[..used].iter().position(|row| row.name == name);
        let station = table.get_mut(known.unwrap_or(used))?;
        if known.is_none() {
            (station.name, station.lowest, station.highest) = (name, reading, reading);
            used += 1;
        }
        station.lowest = station.lowest.min(reading);
        station.highest = station.highest.max(reading);
        station.sum += i64::from(reading);
        station.count += 1;
    }
    table[..used].sort_unstable_by_key(|station| station.name);
    Some(&table[..used])
}
