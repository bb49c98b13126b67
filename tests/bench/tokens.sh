# shellcheck shell=bash
# `tokens` counts those of its standard input, as o200k_base.
source tests/gauntlet/oracles/typescript/install.sh

tokenizer=$PURLIN_PEERS/tokenizer
if ! is_current "$tokenizer" gpt-tokenizer@3.0.1; then
  from_npm "$tokenizer" gpt-tokenizer@3.0.1
  echo gpt-tokenizer@3.0.1 >"$tokenizer/.recipe"
fi

tokens() {
  NODE_PATH=$tokenizer/node_modules node --print \
    'String(require("gpt-tokenizer/encoding/o200k_base").countTokens(fs.readFileSync(0, "utf8")))'
}
