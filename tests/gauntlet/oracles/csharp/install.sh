# shellcheck shell=bash
source tests/peers/install.sh

# The SDK puts nothing into the prefix's bin folder, so a program of one of its dependencies stands in.
from_conda icuinfo dotnet-sdk=10.0.401
export DOTNET_ROOT=$PURLIN_PEERS/conda/icuinfo/lib/dotnet DOTNET_CLI_HOME=$PURLIN_PEERS/dotnet-home
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=0
sdk=$DOTNET_ROOT/sdk/10.0.401
references=$(echo "$DOTNET_ROOT"/packs/Microsoft.NETCore.App.Ref/*/ref/net10.0)
# Only Roslyn is given these, in place of the packages that hold the same types.
# shellcheck disable=SC2034
web_references=$(echo "$DOTNET_ROOT"/packs/Microsoft.AspNetCore.App.Ref/*/ref/net10.0)

# build_oracle FOLDER [OPTION...]: against the SDK's own Roslyn, so that nothing is restored from NuGet.
build_oracle() {
  local folder=$1 roslyn=("$sdk"/Roslyn/bincore/Microsoft.CodeAnalysis{,.CSharp}.dll)
  local libraries=("$references"/*.dll "${roslyn[@]}")
  shift
  mkdir -p "$folder"
  cp "${roslyn[@]}" "$folder"
  "$DOTNET_ROOT/dotnet" "$sdk/Roslyn/bincore/csc.dll" -nologo -optimize -nullable:enable -warnaserror -warn:9999 \
    -out:"$folder/Oracle.dll" "${libraries[@]/#/-reference:}" "$@" tests/gauntlet/oracles/csharp/*.cs >&2
  echo '{ "runtimeOptions": { "framework": { "name": "Microsoft.NETCore.App", "version": "10.0.0" },
    "configProperties": { "System.Globalization.Invariant": true, "System.GC.Concurrent": false } } }' \
    >"$folder/Oracle.runtimeconfig.json"
}
