# shellcheck shell=bash
# What the oracles that drive a language server from Python have in common.
source tests/peers/install.sh

# copy_oracle FROM TO
copy_oracle() {
  mkdir -p "$2"
  cp "$1"/*.py tests/gauntlet/lsp/*.py "$2"
}

# lint_python FOLDER...
lint_python() {
  from_conda ruff ruff=0.16.9
  ruff format --no-cache --config tests/gauntlet/lsp/ruff.toml --check "$@"
  ruff check --no-cache --config tests/gauntlet/lsp/ruff.toml "$@"
}

# lint_oracle FOLDER
lint_oracle() {
  local copy
  copy=$PURLIN_PEERS/lint/$(basename "$1")
  lint_python "$1" tests/gauntlet/lsp
  install_pyright
  rm -rf "$copy"
  copy_oracle "$1" "$copy"
  (cd "$copy" && node "$pyright/index.js" --warnings)
}
