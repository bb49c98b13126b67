//! When an automation is due.

use std::fmt;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp, civil};
use serde::{Deserialize, Serialize};

const MAX_SECONDS: u32 = 36_525 * 86_400;

/// It is stored as JSON. Times are milliseconds since 1970.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Schedule {
    Every {
        seconds: u32,
    },
    /// Without a zone, the system's at the time.
    Cron {
        line: String,
        zone: Option<String>,
    },
    Once {
        at: i64,
    },
}

impl Schedule {
    pub fn every(text: &str) -> Result<Self, String> {
        let interval = duration(text)
            .ok_or_else(|| format!("`{text}` is not an interval such as 90s, 15m, 2h or 1d"))?;
        match u32::try_from(interval.as_secs()) {
            Ok(seconds @ 1..=MAX_SECONDS) if interval.subsec_nanos() == 0 => Ok(Self::Every { seconds }),
            _ => Err(format!("the interval `{text}` must be whole seconds, from a second to a century")),
        }
    }

    pub fn cron(line: &str, zone: Option<&str>, now: i64) -> Result<Self, String> {
        parse_cron(line).map_err(|fault| {
            format!("`{line}` is not a cron line of minute, hour, day, month and weekday: {fault}")
        })?;
        let schedule = Self::Cron {
            line: line.split_whitespace().collect::<Vec<_>>().join(" "),
            zone: zone_named(zone)?.iana_name().map(str::to_owned),
        };
        schedule.next(now, now).map(|_| schedule).ok_or_else(|| format!("`{line}` never comes"))
    }

    pub fn once(text: &str, zone: Option<&str>, now: i64) -> Result<Self, String> {
        let (text, zone) = (text.trim(), zone_named(zone)?);
        let at = if let Some(delay) = text.to_lowercase().strip_prefix("in ").and_then(duration) {
            now.saturating_add(delay.as_millis().try_into().unwrap_or(i64::MAX))
        } else if let Ok(instant) = text.parse::<Timestamp>() {
            instant.as_millisecond()
        } else if text.ends_with(']') {
            return Err(format!("`{text}` has a zone in brackets; give that as the time zone"));
        } else {
            let wall: civil::DateTime = text
                .parse()
                .map_err(|_| format!("`{text}` is not a time such as 2031-03-14 09:30, or `in 20m`"))?;
            let wall = zone.to_ambiguous_timestamp(wall);
            if matches!(wall.offset(), AmbiguousOffset::Gap { .. }) {
                return Err(format!("{text} does not exist: the clocks go forward then"));
            }
            wall.earlier().map_err(|it| it.to_string())?.as_millisecond()
        };
        match Timestamp::from_millisecond(at) {
            Ok(_) if at > now => Ok(Self::Once { at }),
            Ok(_) => Err(format!("{text} is in the past")),
            Err(_) => Err(format!("{text} is too far off")),
        }
    }

    /// The first time after `now`, however many have been missed since it was `due`.
    pub fn next(&self, due: i64, now: i64) -> Option<i64> {
        match self {
            Self::Every { seconds } => {
                let step = i64::from(*seconds) * 1000;
                Some(due + ((now - due).max(0) / step + 1) * step)
            }
            Self::Once { at } => Some(*at).filter(|at| *at > now),
            Self::Cron { line, zone } => {
                let from = Timestamp::from_second(now / 1000)
                    .ok()?
                    .to_zoned_datetime(zone_named(zone.as_deref()).ok()?);
                Some(
                    parse_cron(line)
                        .ok()?
                        .find_next_occurrence(&from, false)
                        .ok()?
                        .timestamp()
                        .as_millisecond(),
                )
            }
        }
    }
}

/// As in Vixie cron, a line with no `*` in its minute or hour runs once when the clocks change.
fn parse_cron(line: &str) -> Result<Cron, croner::errors::CronError> {
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    parser.fixed_time_rule(FixedTimeRule::NoWildcard).build().parse(line)
}

fn duration(text: &str) -> Option<SignedDuration> {
    text.trim().to_lowercase().parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()
}

fn zone_named(name: Option<&str>) -> Result<TimeZone, String> {
    let named =
        |name| TimeZone::get(name).map_err(|_| format!("`{name}` is not a time zone such as Europe/Oslo"));
    name.map_or_else(|| Ok(TimeZone::system()), named)
}

pub(super) fn next_run(due: Option<i64>) -> String {
    due.map_or("It will not run again.".to_owned(), |due| format!("It is next due at {}.", local_time(due)))
}

/// By this machine's clock.
pub(crate) fn local_time(time: i64) -> String {
    let zoned = Timestamp::from_millisecond(time).unwrap_or_default().to_zoned_datetime(TimeZone::system());
    zoned.strftime("%Y-%m-%d %H:%M:%S %Z").to_string()
}

impl fmt::Display for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Every { seconds } => {
                write!(formatter, "every {:#}", SignedDuration::from_secs((*seconds).into()))
            }
            Self::Cron { line, zone } => {
                write!(formatter, "at {line} in {}", zone.as_deref().unwrap_or("local time"))
            }
            Self::Once { at } => write!(formatter, "once, at {}", local_time(*at)),
        }
    }
}

#[cfg(test)]
mod fuzz;

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> i64 {
        text.parse::<Timestamp>().unwrap().as_millisecond()
    }

    /// In UTC. Oslo's clocks skip 02:00 to 03:00 on 28 March 2027, and have that hour twice on 31 October.
    fn runs(line: &str, from: &str, count: usize) -> Vec<String> {
        let schedule = Schedule::cron(line, Some("Europe/Oslo"), time(from)).unwrap();
        let times = std::iter::successors(Some(time(from)), |due| schedule.next(*due, due + 300));
        times
            .skip(1)
            .take(count)
            .map(|it| Timestamp::from_millisecond(it).unwrap().strftime("%d %H:%M").to_string())
            .collect()
    }

    #[test]
    fn a_daily_time_comes_once_a_day_when_the_clocks_change() {
        assert_eq!(runs("30 2 * * *", "2027-03-27T00:00Z", 3), ["27 01:30", "28 01:00", "29 00:30"]);
        assert_eq!(runs("30 2 * * *", "2027-10-30T00:00Z", 3), ["30 00:30", "31 00:30", "01 01:30"]);
        assert_eq!(
            runs("30 * * * *", "2027-10-30T23:00Z", 4),
            ["30 23:30", "31 00:30", "31 01:30", "31 02:30"]
        );
    }

    #[test]
    fn the_fields_are_those_of_standard_cron() {
        assert_eq!(runs("0 9 * * 1-5", "2027-01-01T12:00Z", 2), ["04 08:00", "05 08:00"]);
        assert_eq!(runs("0 9 5 * 0", "2027-01-01T12:00Z", 3), ["03 08:00", "05 08:00", "10 08:00"]);
        assert_eq!(runs("@daily", "2027-01-01T12:00Z", 1), ["01 23:00"]);
    }

    #[test]
    fn missed_intervals_collapse_and_keep_their_beat() {
        assert_eq!(Schedule::every("1m").unwrap().next(1000, 600_500), Some(601_000));
    }

    #[test]
    fn a_bad_schedule_is_refused_with_the_reason() {
        let (now, oslo) = (time("2027-01-01T00:00Z"), Some("Europe/Oslo"));
        for (schedule, reason) in [
            (Schedule::every("5"), "such as 90s"),
            (Schedule::every("0s"), "from a second"),
            (Schedule::every("1.5s"), "whole seconds"),
            (Schedule::once("2031-03-14T09:30[Asia/Tokyo]", oslo, now), "zone in brackets"),
            (Schedule::every("-5m"), "from a second"),
            (Schedule::cron("* * * * * *", None, now), "not a cron line"),
            (Schedule::cron("61 * * * *", None, now), "not a cron line"),
            (Schedule::cron("0 0 30 2 *", None, now), "never comes"),
            (Schedule::cron("0 0 * * *", Some("Mars/Base"), now), "not a time zone"),
            (Schedule::once("2026-12-31 23:00", oslo, now), "in the past"),
            (Schedule::once("2027-03-28 02:30", oslo, now), "does not exist"),
            (Schedule::once("soon", oslo, now), "not a time"),
        ] {
            assert!(schedule.clone().is_err_and(|it| it.contains(reason)), "{schedule:?} lacks {reason}");
        }
    }
}
