//! Seeded fuzzing of schedules, against arithmetic that is done here.

use super::*;
use crate::fuzzing::{Random, for_each_case};

/// The start of 2027, in UTC.
const NOW: i64 = 1_798_761_600_000;
const DAY: i64 = 86_400_000;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "0", "1", "5", "31", "59", "99999999999999999999", "4294967296", "*", " ", " *", " * *", "/", "-", ",", "#", "L", "W", "?",
    "+", ".", "MON", "jan", "@daily", "s", "ms", "m", "h", "d", "w", "y", "P", "T", " ago", "in ", "2031-03-14", "9999-12-31",
    " 09:30", ":60", "Z", "+14:00", "[UTC]", "ß", "İ",
];

/// A field of a cron line from `least` to `most`, and the values that it stands for.
fn field(random: &mut Random, least: usize, most: usize) -> (String, Vec<usize>) {
    let from = least + random.below(most - least);
    let (to, step) = (from + 1 + random.below(most - from), 1 + random.below(5));
    match random.below(5) {
        0 => ("*".to_owned(), (least..=most).collect()),
        1 => (format!("{from}"), vec![from]),
        2 => (format!("{from},{to}"), vec![from, to]),
        3 => (format!("*/{step}"), (least..=most).step_by(step).collect()),
        _ => (format!("{from}-{to}/{step}"), (from..=to).step_by(step).collect()),
    }
}

#[test]
fn a_cron_line_is_next_due_at_the_first_minute_that_it_names() {
    for_each_case(500, |random| {
        let [minute, hour, weekday] = [59, 23, 6].map(|most| field(random, 0, most));
        let line = format!("{}{}{} * * {} ", minute.0, random.pick(&[" ", "\t", "  "]), hour.0, weekday.0);
        let now = NOW + random.below(400) as i64 * DAY + random.below(DAY as usize) as i64;
        // 1970 began on a Thursday.
        let is_named = |it: &usize| {
            minute.1.contains(&(it % 60))
                && hour.1.contains(&(it / 60 % 24))
                && weekday.1.contains(&((it / 1440 + 4) % 7))
        };
        let expected = (now as usize / 60_000 + 1..).find(is_named).map(|it| it as i64 * 60_000);
        assert_eq!(
            Schedule::cron(&line, Some("UTC"), now).map(|it| it.next(now, now)),
            Ok(expected),
            "{line:?} at {now}"
        );
    });
}

#[test]
fn an_interval_or_a_delay_is_the_sum_of_its_parts() {
    for_each_case(1000, |random| {
        let (mut text, mut seconds) = (String::new(), 0);
        for (units, length) in
            [(["d", " days"], 86_400), (["h", " hours"], 3600), (["m", "min"], 60), (["s", " sec"], 1)]
        {
            if random.chance() || (length == 1 && seconds == 0) {
                let count = 1 + random.below(500) as u32;
                text += &format!("{count}{}{}", random.pick(&units), random.pick(&["", " "]));
                seconds += count * length;
            }
        }
        let text = if random.chance() { text.to_uppercase() } else { text };
        assert_eq!(Schedule::every(&text), Ok(Schedule::Every { seconds }), "{text:?}");
        let (delay, at) = (format!("{} {text}", random.pick(&["in", "In"])), NOW + i64::from(seconds) * 1000);
        assert_eq!(Schedule::once(&delay, None, NOW), Ok(Schedule::Once { at }), "{delay:?}");
    });
}

#[test]
fn whatever_is_accepted_lies_ahead_and_can_be_stored_and_shown() {
    let mut accepted = 0;
    for_each_case(3000, |random| {
        let (text, zone) =
            (random.noise(PIECES, 5), Some(random.pick(&["UTC", "Europe/Oslo", "Pacific/Apia"])));
        let mut fields = ["*"; 5];
        fields[random.below(5)] = &text;
        let cron = Schedule::cron(&fields.join(" "), zone, NOW);
        for schedule in [Schedule::every(&text), Schedule::once(&text, zone, NOW), cron].into_iter().flatten()
        {
            let due = schedule.next(NOW, NOW).unwrap_or_else(|| panic!("{text:?} never comes"));
            assert!(due > NOW && schedule.next(due, due).is_none_or(|next| next > due), "{text:?}");
            assert_eq!(serde_json::from_value::<Schedule>(serde_json::json!(schedule)).unwrap(), schedule);
            assert!(!schedule.to_string().contains(char::is_control), "{text:?}");
            if let Schedule::Every { seconds } = schedule {
                assert_eq!(duration(&text), Some(SignedDuration::from_secs(seconds.into())), "{text:?}");
            }
            accepted += 1;
        }
    });
    assert!(accepted > 0);
}
