//! What tokens cost.

use purlin_config::Rates;

use crate::Usage;

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub(crate) cache_read: f64,
    pub(crate) cache_write: f64,
    pub(crate) surcharge: Option<Surcharge>,
}

/// The factors on a whole request whose input is longer than `above_tokens`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Surcharge {
    pub above_tokens: u64,
    pub input: f64,
    pub output: f64,
}

impl Price {
    pub fn is_free(&self) -> bool {
        *self == Self::default()
    }

    /// `None` if there was something to pay and the server did not count it.
    pub(crate) fn of(&self, usage: Usage) -> Option<f64> {
        let Usage { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } = usage;
        let fresh = input_tokens.saturating_sub(cache_read_tokens).saturating_sub(cache_write_tokens);
        let input = fresh as f64 * self.input
            + cache_read_tokens as f64 * self.cache_read
            + cache_write_tokens as f64 * self.cache_write;
        let surcharge = self.surcharge.filter(|it| input_tokens > it.above_tokens);
        let (on_input, on_output) = surcharge.map_or((1.0, 1.0), |it| (it.input, it.output));
        (self.is_free() || usage != Usage::default())
            .then(|| (input * on_input + output_tokens as f64 * self.output * on_output) / 1e6)
    }
}

impl From<Rates> for Price {
    fn from(Rates { input, output, cache_read, cache_write }: Rates) -> Self {
        let (cache_read, cache_write) = (cache_read.unwrap_or(input).0, cache_write.unwrap_or(input).0);
        Self { input: input.0, output: output.0, cache_read, cache_write, surcharge: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_token_has_its_rate_and_a_long_request_costs_more() {
        let surcharge = Some(Surcharge { above_tokens: 3_000_000, input: 2.0, output: 1.5 });
        let price = Price { input: 2.0, output: 10.0, cache_read: 0.25, cache_write: 3.0, surcharge };
        let million = 1_000_000;
        let usage = |input_tokens| Usage {
            input_tokens,
            output_tokens: million,
            cache_read_tokens: million,
            cache_write_tokens: million,
        };
        assert_eq!(price.of(usage(3 * million)), Some(15.25));
        assert_eq!(price.of(usage(4 * million)), Some(29.5));
        assert_eq!((price.of(Usage::default()), Price::default().of(Usage::default())), (None, Some(0.0)));
    }
}
