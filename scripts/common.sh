# shellcheck shell=bash
# Shared by the scripts here, which run from the repository's root.

rocm=${ROCM_PATH:-/opt/rocm}
PATH=$PATH:$rocm/bin

packages_in() {
  local group
  for group; do
    [[ $group == hip && -x $rocm/bin/hipcc ]] ||
      awk -v group="$group" '$1 == group { for (i = 2; i <= NF; i++) print $i }' scripts/packages.txt
  done
}

# Installs what is missing from these groups of packages.txt. Without root, prints the command.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu; assuming the equivalents of scripts/packages.txt are installed." >&2
    return
  fi
  local package missing=() offered=()
  for package in $(packages_in "$@"); do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID == 0)); then apt-get update -qq; fi
  for package in "${missing[@]}"; do
    if is_offered "$package" || ! has_package_lists; then
      offered+=("$package")
    else
      echo "This system does not offer $package; going on without it." >&2
    fi
  done
  ((${#offered[@]})) || return 0
  if ((EUID != 0)); then
    echo "Some packages are missing. Run this, then try again:" >&2
    echo "  sudo sh -c 'apt-get update && apt-get install --no-install-recommends ${offered[*]}'" >&2
    exit 1
  fi
  echo "Installing ${offered[*]}"
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${offered[@]}" >/dev/null
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$1" 2>/dev/null) == *ii* ]]; }

is_offered() { [[ $(LC_ALL=C apt-cache policy "$1") == *"Candidate: "[0-9]* ]]; }

# False on a machine that has never run apt-get update.
has_package_lists() { [[ -n $(apt-get indextargets) ]]; }

# Prints the first GPU's architecture, such as gfx90a, or nothing.
gpu_architecture() {
  [[ -w /dev/kfd ]] || return 0
  rocminfo | awk '$1 == "Name:" && $2 ~ /^gfx/ && !seen++ { print $2 }'
}

configure() {
  CMAKE_GENERATOR=Ninja cmake -S . -B build --log-level=WARNING -DHIPCHECK_BUILD_TESTS=ON "$@"
}

build() { cmake --build build -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"; }
