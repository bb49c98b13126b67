# shellcheck shell=bash
source tests/peers/install.sh

# from_npm FOLDER PACKAGE...: the date pins whatever the packages depend on.
from_npm() {
  npm install --prefix "$1" --before 2025-10-15 --save-exact --ignore-scripts --legacy-peer-deps \
    --no-audit --no-fund --loglevel error "${@:2}" >&2
}

compiler=$PURLIN_PEERS/typescript
compiler_packages=(typescript@5.9.3 @types/node@20.19.0)
if ! is_current "$compiler" "${compiler_packages[*]}"; then
  from_npm "$compiler" "${compiler_packages[@]}"
  echo "${compiler_packages[*]}" >"$compiler/.recipe"
fi

# copy_oracle FOLDER: beside the compiler that it imports.
copy_oracle() {
  mkdir -p "$1"
  cp tests/gauntlet/oracles/typescript/*.mjs "$1"
  ln -sfn "$compiler/node_modules" "$1/node_modules"
}
