# shellcheck shell=bash
# What scripts/demo, scripts/test and .ci/run share. They source it from the repository root.

build_packages=(
  g++ cmake iproute2 ninja-build ccache python3 python3-yaml python3-dev pybind11-dev python3-scapy
  libcli11-dev libfmt-dev libisal-dev libpcap-dev libutfcpp-dev libyaml-cpp-dev libzstd-dev
  clang libbpf-dev libcap-dev libibverbs-dev libnl-route-3-dev libssl-dev libzip-dev nlohmann-json3-dev zlib1g-dev
  libxdp-dev make pkgconf verilator
)
test_packages=(
  chromium cmark-gfm poppler-utils libgmock-dev libgtest-dev librapidcheck-dev python3-pytest tshark zstd
  curl ethtool libbenchmark-dev libwrap0 man-db openssh-client openssl parallel python3-jsonschema time
  cpio kmod procps qemu-system-x86 xz-utils
)

die() {
  echo "$0: $*" >&2
  exit 2
}

missing_packages() {
  local package
  for package; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
      echo "$package"
  done
}

has_our_packages() (
  # shellcheck disable=SC1091
  source /etc/os-release
  command -v dpkg-query >/dev/null && [[ ! $ID${VERSION_ID-} =~ ^(debian1[01]|ubuntu(1|2[0-3]).*)$ ]]
)

install_packages() {
  local missing as_root=()
  if ! has_our_packages; then
    cat >&2 <<EOM
Packages are installed only on Debian 12 or later and Ubuntu 24.04 or later. On this system, take them from conda-forge:
  micromamba create --yes --file environment.yml && micromamba run --name=mrcheck scripts/demo
Or install your distribution's equivalents of these: $*
EOM
    command -v cmake >/dev/null || exit 2
    return
  fi
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  echo "Missing packages: ${missing[*]}"
  if ((EUID != 0)); then
    as_root=(sudo)
    { command -v sudo >/dev/null && sudo true; } ||
      die "installing needs root or sudo. As root, run: apt-get update && apt-get install ${missing[*]}"
  fi
  # One unreachable source fails the update, although the others may have all that we need.
  "${as_root[@]}" apt-get update -q || echo "apt-get update failed; trying with the lists at hand" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "${missing[@]}"
}

# unpack_packages FOLDER PACKAGE...
# For the servers that tests start for themselves. Installing one would also start it as a service of this machine.
unpack_packages() (
  local package
  has_our_packages || return 0
  mkdir -p "$1"
  cd "$1" || return
  for package in "${@:2}"; do
    [[ -e $package.unpacked ]] && continue
    if ! apt-get download -qq "$package"; then
      ((EUID == 0)) || die "$package cannot be downloaded. As root, run: apt-get update"
      apt-get update -q || true
      apt-get download -qq "$package"
    fi
    dpkg --extract "$package"_*.deb .
    rm "$package"_*.deb
    touch "$package.unpacked"
  done
)

# The environment of environment.yml has it all.
install_for_program() { [[ -f ${CONDA_PREFIX:-/none}/include/isa-l.h ]] || install_packages "${build_packages[@]}"; }
install_for_tests() { install_packages "${build_packages[@]}" "${test_packages[@]}"; }

# build PRESET FOLDER TARGET...
build() {
  local preset=$1 folder=$2 cache=$2/CMakeCache.txt fresh=()
  shift 2
  # CMake refuses a cache that another generator made, or that was made before the tree moved.
  if [[ -f $cache ]] &&
    ! { grep -qxF CMAKE_GENERATOR:INTERNAL=Ninja "$cache" && grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "$cache"; }; then
    fresh=(--fresh)
  fi
  cmake "${fresh[@]}" --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build "$folder" --parallel "$(nproc)" --target "$@"
}

# build_sanitized TARGET
build_sanitized() {
  install_packages clang-19 libclang-rt-19-dev
  build sanitize build-sanitize "$1"
}

# run_tests FOLDER [CTEST-OPTION]...
# CTest names the skipped tests at the end, under "did not run".
run_tests() {
  ctest --test-dir "$1" --parallel "$(nproc)" --progress --output-on-failure --no-tests=error "${@:2}"
}
