# shellcheck shell=bash
# What the oracles that drive a language server from Python have in common.
source tests/peers/install.sh

# copy_oracle FROM TO
copy_oracle() {
  mkdir -p "$2"
  cp "$1"/*.py tests/gauntlet/lsp/*.py "$2"
}

# lint_oracle FOLDER
lint_oracle() {
  local copy
  copy=$PURLIN_PEERS/lint/$(basename "$1")
  from_conda ruff ruff=0.16.9
  install_pyright
  ruff format --no-cache --config tests/gauntlet/lsp/ruff.toml --check "$1" tests/gauntlet/lsp
  ruff check --no-cache --config tests/gauntlet/lsp/ruff.toml "$1" tests/gauntlet/lsp
  rm -rf "$copy"
  copy_oracle "$1" "$copy"
  (cd "$copy" && node "$pyright/index.js" --warnings)
}
