//! Whether to send a failed request again, and when.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

use crate::ModelError;
use crate::error::ServerError;

const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// Past this, the user is better told than kept waiting.
pub(crate) const LONGEST_DELAY: Duration = Duration::from_secs(120);
/// A server on this machine that refuses connections is rarely about to start.
const LOCAL_RETRIES: u32 = 2;

/// What a server's answer says about asking again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl Retry {
    pub(crate) fn suits(status: u64) -> bool {
        matches!(status, 408 | 409 | 429 | 500..)
    }

    pub(crate) fn of_response(status: u16, headers: &HeaderMap, error: Option<&ServerError>) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        let may_pass = header("x-should-retry").and_then(|it| it.parse().ok()).unwrap_or_else(|| {
            Self::suits(status.into()) && !error.is_some_and(ServerError::is_out_of_quota)
        });
        if !may_pass {
            return Self::Never;
        }
        let span = |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
        let until = |text| httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
        header("retry-after-ms")
            .and_then(|text| span(text, 0.001))
            .or_else(|| header("retry-after").and_then(|text| span(text, 1.0).or_else(|| until(text))))
            .or_else(|| error?.delay())
            .map_or(Self::Soon, Self::After)
    }
}

/// How long to wait after `error`, when `retries` have been made. `None` to give up.
pub(crate) fn delay(error: &ModelError, retries: u32) -> Option<Duration> {
    let retry = match error {
        // llama-server answers an image that it cannot take with a 500.
        _ if error.complaint().is_some() => Retry::Never,
        ModelError::Rejected { retry, .. } | ModelError::Failed { retry, .. } => *retry,
        ModelError::Unreachable { is_local: true, .. } if retries >= LOCAL_RETRIES => Retry::Never,
        ModelError::Unreachable { .. } | ModelError::Cut => Retry::Soon,
        _ => Retry::Never,
    };
    let backoff = FIRST_DELAY.saturating_mul(2u32.saturating_pow(retries)).min(LONGEST_BACKOFF);
    match retry {
        Retry::Never => None,
        Retry::Soon => Some(backoff.mul_f64(1.0 - fastrand::f64() / 4.0)),
        Retry::After(delay) => (delay <= LONGEST_DELAY).then_some(delay),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retry(status: u16, headers: &[(&'static str, &str)], error: &str) -> Retry {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        Retry::of_response(status, &headers.collect(), serde_json::from_str(error).ok().as_ref())
    }

    #[test]
    fn each_vendor_says_when_in_its_own_way() {
        let after = |milliseconds| Retry::After(Duration::from_millis(milliseconds));
        assert_eq!(retry(429, &[("retry-after", "3")], ""), after(3000));
        assert_eq!(retry(529, &[("retry-after", "3"), ("retry-after-ms", "250")], ""), after(250));
        assert_eq!(
            retry(429, &[], r#"{"message": "", "details": [{}, {"retryDelay": "45.5s"}]}"#),
            after(45_500)
        );
        let later = retry(503, &[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")], "");
        assert!(matches!(later, Retry::After(delay) if delay > LONGEST_DELAY));
        for nonsense in ["-1", "NaN", "1e99", "soon"] {
            assert_eq!(retry(500, &[("retry-after", nonsense)], ""), Retry::Soon);
        }
    }

    #[test]
    fn what_no_wait_mends_is_final() {
        let daily =
            r#"{"message": "", "details": [{"violations": [{"quotaId": "RequestsPerDayPerModel"}]}]}"#;
        assert_eq!(retry(429, &[], daily), Retry::Never);
        assert_eq!(retry(429, &[], r#"{"message": "", "code": "insufficient_quota"}"#), Retry::Never);
        assert_eq!(retry(500, &[("x-should-retry", "false")], ""), Retry::Never);
        assert_eq!(retry(400, &[("retry-after", "1")], ""), Retry::Never);
    }

    #[test]
    fn the_backoff_doubles_up_to_its_limit() {
        for (retries, most) in [(0, 0.5), (1, 1.0), (3, 4.0), (40, 8.0)] {
            let seconds = delay(&ModelError::Cut, retries).unwrap().as_secs_f64();
            assert!((most * 0.75..=most).contains(&seconds), "{retries}: {seconds}");
        }
    }
}
