# shellcheck shell=bash
# Fetches packages into a folder, from wherever the machine's own settings point.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# debian_sources FORMAT
# Prints FORMAT once for each Debian archive that the machine's apt uses, with apt's fields filled in.
debian_sources() (
  query=(indextargets --format "$1" 'Identifier: Packages' 'Label: Debian')
  lines=$(apt-get "${query[@]}")
  if [[ -z $lines ]]; then
    # A fresh machine has no lists yet, and only they tell which archive is Debian's.
    make_apt_state
    apt-get "${private[@]}" update >&2 || exit
    lines=$(apt-get "${private[@]}" "${query[@]}")
  fi
  [[ -n $lines ]] || fail "apt's sources name no Debian archive that can be reached"
  sort -u <<<"$lines"
)

# For a subshell: sets `private` to the options that keep apt's state in `state` until it ends.
make_apt_state() {
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state/lists/partial" "$state/parts" "$state/files"
  chmod 755 "$state" # apt downloads as a user of its own.
  chown _apt "$state/files" 2>/dev/null || true
  private=(-qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state")
}

# fetch_debian FOLDER SOURCE_LINE APT_ARGUMENT...
# Runs apt-get in FOLDER with a private state, so that the machine's stays as it is. SOURCE_LINE is
# a line of a sources.list, in which apt's fields stand for those of the machine's Debian archive.
fetch_debian() (
  make_apt_state
  debian_sources "$2" >"$state/sources.list" || exit
  private+=(-o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts")
  (cd "$state/files" && apt-get "${private[@]}" update && apt-get "${private[@]}" "${@:3}") || exit
  mkdir -p "$1" && cp "$state"/files/* "$1"
)

# bootstrap_debian FOLDER SUITES PACKAGES PACKAGE...
# Makes FOLDER the root of a Debian with PACKAGES from the first of SUITES, and then installs each
# PACKAGE from the last.
bootstrap_debian() {
  local suite suites sources='' options install
  require mmdebstrap=mmdebstrap
  read -ra suites <<<"$2"
  for suite in "${suites[@]}"; do
    sources+=$(debian_sources "deb \$(REPO_URI) $suite main")$'\n' || return
  done
  # mmdebstrap reads none of the machine's settings, such as its proxy.
  mapfile -t options < <(apt-config dump --no-empty Acquire | grep -Ev '::(IndexTargets|Changelogs)')
  install="apt-get install -y --no-install-recommends -t ${suites[-1]} $(printf '%q ' "${@:4}")"
  # Its mounts end with the namespace, however it ends.
  quietly unshare --mount --propagation private mmdebstrap --mode=root --variant=apt \
    "${options[@]/#/--aptopt=}" --dpkgopt=force-unsafe-io "--include=$3" \
    "--chrooted-customize-hook=$install" "${suites[0]}" "$1" - <<<"$sources"
}

# fetch_conda FOLDER MICROMAMBA_ARGUMENT...: makes FOLDER an environment of conda-forge's packages.
fetch_conda() (
  cache=$(mktemp -d)
  trap 'rm -rf "$cache"' EXIT
  micromamba create --yes --quiet --root-prefix "$cache" --prefix "$1" --override-channels \
    --channel conda-forge "${@:2}"
)
