use stations::{summarise, Station};
use std::collections::BTreeMap;

/// The names of the stations, by their mean.
fn by_mean(text: &str) -> Option<BTreeMap<i64, Vec<String>>> {
    let mut table = vec![Station::default(); text.lines().count()];
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for station in summarise(text, &mut table)? {
        let mean = station.sum / i64::from(station.count);
        groups.entry(mean).or_default().push(station.name.into());
    }
    Some(groups)
}

fn main() {
    let text = std::io::read_to_string(std::io::stdin()).expect("the input is text");
    println!("{:?}", by_mean(&text));
}

#[test]
fn groups_many_stations() {
    let lines = |n: i64| format!("s{n:03};{}\ns{n:03};{}\n", n / 2 - 7, n / 2 + 7);
    let text: String = (0..500).map(|n| lines(n * 7 % 500)).collect();
    let names = |mean: i64| [2 * mean, 2 * mean + 1].map(|n| format!("s{n:03}"));
    let expected = (0..250).map(|mean| (mean, names(mean).to_vec()));
    assert_eq!(by_mean(&text), Some(expected.collect()));
}

#[test]
fn refuses_a_bad_line() {
    assert_eq!(by_mean("Oslo;3\nBergen;wet"), None);
}
