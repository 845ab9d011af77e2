# shellcheck shell=bash
# Fetches packages into a folder, from wherever the machine's own settings point, and installs none.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# fetch_debian FOLDER SOURCE_LINE APT_ARGUMENT...
# Runs apt-get in FOLDER with a private state, so that the machine's stays as it is. SOURCE_LINE is
# a line of a sources.list, in which apt's fields stand for those of the machine's Debian archive.
fetch_debian() (
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state/lists/partial" "$state/parts" "$state/files"
  chmod 755 "$state" # apt downloads as a user of its own.
  chown _apt "$state/files" 2>/dev/null || true
  private=(-qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state")
  sources=(indextargets --format "$2" 'Identifier: Packages' 'Label: Debian')
  apt-get "${sources[@]}" | sort -u >"$state/sources.list"
  if [[ ! -s $state/sources.list ]]; then
    apt-get "${private[@]}" update || exit
    apt-get "${private[@]}" "${sources[@]}" | sort -u >"$state/sources.list"
  fi
  [[ -s $state/sources.list ]] || fail "apt's sources name no Debian archive that can be reached"
  private+=(-o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts")
  (cd "$state/files" && apt-get "${private[@]}" update && apt-get "${private[@]}" "${@:3}") || exit
  mkdir -p "$1" && cp "$state"/files/* "$1"
)

# fetch_conda FOLDER MICROMAMBA_ARGUMENT...: makes FOLDER an environment of conda-forge's packages.
fetch_conda() (
  cache=$(mktemp -d)
  trap 'rm -rf "$cache"' EXIT
  micromamba create --yes --quiet --root-prefix "$cache" --prefix "$1" --override-channels \
    --channel conda-forge "${@:2}"
)
