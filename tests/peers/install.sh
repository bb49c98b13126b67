# shellcheck shell=bash
# Functions that install outside programs at pinned versions. Source this from the repository's root.
#
# Whatever is not a Debian package goes under $PURLIN_PEERS (default: .peers), and is put on PATH.
# A second run finds everything in place and does nothing.

mkdir -p "${PURLIN_PEERS:=.peers}/bin"
PURLIN_PEERS=$(realpath "$PURLIN_PEERS")
export PURLIN_PEERS PATH="$PURLIN_PEERS/bin:$PATH"

fail() {
  echo "error: $*" >&2
  exit 1
}

# is_current FOLDER RECIPE: whether an installation of RECIPE ran to its end in FOLDER.
is_current() {
  [[ -f $1/.recipe && $(<"$1/.recipe") == "$2" ]]
}

# from_conda 'PROGRAM...' PACKAGE...: installs conda-forge packages and exposes the named programs.
# Each call has a prefix of its own, because Ollama crashes when it finds llama.cpp's libraries.
from_conda() {
  local programs program
  read -ra programs <<<"$1"
  shift
  local prefix=$PURLIN_PEERS/conda/${programs[0]}
  if ! is_current "$prefix" "$*"; then
    command -v micromamba >/dev/null || fail "installing $* needs micromamba on PATH"
    echo "Installing $*" >&2
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/.recipe"
  fi
  for program in "${programs[@]}"; do
    [[ -x $prefix/bin/$program ]] || fail "$program is missing; delete $prefix and run again"
    ln -sfn "$prefix/bin/$program" "$PURLIN_PEERS/bin/$program"
  done
}

# from_debian PACKAGE...: installs those that are missing.
from_debian() {
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || fail "Debian packages are missing; run: sudo apt-get install ${missing[*]}"
  echo "Installing ${missing[*]}" >&2
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

# debian_download package|source|archive PACKAGE=VERSION: fetches the package, its source or only its makers'
# archive. It does so once, leaves the system's lists alone, and prints the folder that holds the files.
debian_download() {
  local folder=$PURLIN_PEERS/debian/$1/${2%=*} type=deb-src fetch=(source --download-only)
  local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$folder"
    -o Dir::State::Lists="$folder/lists" -o Dir::Cache="$folder/lists")
  if ! is_current "$folder" "$2"; then
    [[ $1 != package ]] || type=deb fetch=(download)
    [[ $1 != archive ]] || fetch+=(--tar-only)
    rm -rf "$folder"
    mkdir -p "$folder/lists/partial"
    sed "s/^Types: deb$/Types: $type/" /etc/apt/sources.list.d/debian.sources >"$folder/debian.sources"
    (cd "$folder" && "${apt[@]}" update && "${apt[@]}" "${fetch[@]}" "$2") >&2 || fail "cannot fetch $2"
    rm -r "$folder/lists"
    echo "$2" >"$folder/.recipe"
  fi
  echo "$folder"
}

# from_debian_source PACKAGE=VERSION: unpacks it once, with Debian's patches, and prints where.
from_debian_source() {
  local folder
  folder=$(debian_download source "$1") || exit
  if [[ ! -d $folder/source ]]; then
    from_debian dpkg-dev
    rm -rf "$folder/unpacking"
    dpkg-source --no-copy --extract "$folder"/*.dsc "$folder/unpacking" >&2 || fail "cannot unpack $1"
    mv "$folder/unpacking" "$folder/source"
  fi
  echo "$folder/source"
}

# from_debian_archive PACKAGE=VERSION FOLDER: unpacks it into FOLDER as its makers released it.
from_debian_archive() {
  local folder
  folder=$(debian_download archive "$1") || exit
  mkdir -p "$2"
  tar --extract --no-same-owner --strip-components 1 --directory "$2" --file "$folder"/*.orig.tar.*
}

# from_npm FOLDER PACKAGE
from_npm() {
  is_current "$1" "$2" && return
  npm install --prefix "$1" --no-audit --no-fund --loglevel error "$2" >&2
  echo "$2" >"$1/.recipe"
}

install_go() {
  from_conda 'go gofmt gopls' go-nocgo=1.26.3 gopls=0.20.0
}

install_pyright() {
  from_npm "$PURLIN_PEERS/pyright" pyright@1.1.405
  pyright=$PURLIN_PEERS/pyright/node_modules/pyright
  ln -sfn "$pyright/langserver.index.js" "$PURLIN_PEERS/bin/pyright-langserver"
}

install_acp_sdk() {
  export ACP_SDK=$PURLIN_PEERS/acp
  from_npm "$ACP_SDK" @agentclientprotocol/sdk@2.12.1
}

# It is kept off PATH, where every test would find a bridge.
install_claude_code() {
  local folder=$PURLIN_PEERS/claude-code
  from_npm "$folder" @anthropic-ai/claude-code@2.1.358
  ln -sfn "$folder/node_modules/@anthropic-ai/claude-code-linux-$(node --print process.arch)/claude" "$folder/claude"
}

# The reference servers speak only the handshake. The two SDKs speak the stateless protocol too.
install_mcp() {
  local folder=$PURLIN_PEERS/mcp/python
  from_npm "$PURLIN_PEERS/mcp/everything" @modelcontextprotocol/server-everything@2026.8.31
  from_npm "$PURLIN_PEERS/mcp/filesystem" @modelcontextprotocol/server-filesystem@2026.8.31
  from_npm "$PURLIN_PEERS/mcp/client" @modelcontextprotocol/client@2.6.0
  is_current "$folder" mcp==2.4.1 && return
  from_debian python3-venv
  python3 -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check mcp==2.4.1 >&2
  echo mcp==2.4.1 >"$folder/.recipe"
}

# Exports the prefix as CODE_SERVER. Its Node also builds the extension, and runs the TypeScript of its tests.
install_code_server() {
  from_conda code-server code-server=4.114.0
  export CODE_SERVER=$PURLIN_PEERS/conda/code-server
}

install_vscode_packages() {
  local folder checksum
  install_code_server
  for folder in editors/vscode tests/peers/vscode; do
    checksum=$(sha256sum <"$folder/package-lock.json")
    is_current "$folder/node_modules" "$checksum" && continue
    PATH=$CODE_SERVER/bin:$PATH npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel error >&2
    echo "$checksum" >"$folder/node_modules/.recipe"
  done
}

# Packages the extension as it is now, and exports the result as PURLIN_VSIX.
package_vscode_extension() {
  install_vscode_packages
  PATH=$CODE_SERVER/bin:$PATH npm run --prefix editors/vscode --silent package >/dev/null
  export PURLIN_VSIX=$PWD/editors/vscode/purlin.vsix
}

install_gin() {
  from_debian golang-github-gin-gonic-gin-dev
}

install_model_tools() {
  from_conda hf huggingface_hub=1.32.0 gguf=0.17.1 safetensors=0.8.0
  model_python=$PURLIN_PEERS/conda/hf/bin/python
}

# A small model that can be led to call a tool.
install_tiny_model() {
  local model=openai-community/gpt2 folder=$PURLIN_PEERS/tiny-model converter=tests/peers/tiny_model/convert.py
  local checksum=248dfc3911869ec493c76e65bf2fcf7f615828b0254c12b473182f0f81d3a707 recipe
  recipe="$checksum $(sha256sum <"$converter")"
  is_current "$folder" "$recipe" && return
  install_model_tools
  echo "Downloading $model" >&2
  HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 hf download "$model" --quiet --local-dir "$folder" \
    config.json merges.txt model.safetensors vocab.json >&2
  sha256sum --check --quiet <<<"$checksum  $folder/model.safetensors" ||
    fail "$model has changed; check the tests against it, then update its checksum"
  "$model_python" "$converter" "$folder" "$folder/tiny.gguf"
  echo "$recipe" >"$folder/.recipe"
}

# start_ollama MODELS-FOLDER: serves on a free loopback port, and sets OLLAMA_HOST and ollama_process.
start_ollama() {
  local port
  port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  export OLLAMA_HOST=127.0.0.1:$port
  HOME=$1 OLLAMA_MODELS=$1 OLLAMA_NO_CLOUD=1 ollama serve >"$1/log" 2>&1 &
  ollama_process=$!
  curl --silent --fail --retry 60 --retry-delay 1 --retry-connrefused --output /dev/null "http://$OLLAMA_HOST" ||
    fail "Ollama did not start; see $1/log"
}

# MiniLM as Ollama's model `minilm` in $PURLIN_PEERS/minilm/models, and as minilm.gguf beside that.
install_minilm() {
  local model=sentence-transformers/all-MiniLM-L6-v2 folder=$PURLIN_PEERS/minilm file digest digests=()
  local files=(config.json modules.json 1_Pooling/config.json model.safetensors special_tokens_map.json tokenizer.json
    tokenizer_config.json)
  from_conda ollama 'ollama=0.24.0=cpu*'
  is_current "$folder" "$model" && return
  from_debian curl jq python3
  install_model_tools
  echo "Downloading $model" >&2
  HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 hf download "$model" --quiet --local-dir "$folder" \
    "${files[@]}" >&2
  mkdir -p "$folder/models"
  # `ollama create` takes the two config.json for one, so the files go through the API.
  (
    start_ollama "$folder/models"
    trap 'kill "$ollama_process"' EXIT
    for file in "${files[@]}"; do
      digest=sha256:$(sha256sum <"$folder/$file" | cut -d' ' -f1)
      curl --silent --fail --request POST --upload-file "$folder/$file" "http://$OLLAMA_HOST/api/blobs/$digest"
      digests+=(--arg "$file" "$digest")
    done
    jq --null-input "${digests[@]}" '{model: "minilm", stream: false, files: $ARGS.named}' |
      curl --silent --fail-with-body --data @- "http://$OLLAMA_HOST/api/create" >&2
  )
  digest=$(jq --raw-output '.layers[] | select(.mediaType | endswith(".model")) | .digest' "$folder"/models/manifests/*/*/minilm/*)
  ln -sfn "models/blobs/${digest/:/-}" "$folder/minilm.gguf"
  echo "$model" >"$folder/.recipe"
}
