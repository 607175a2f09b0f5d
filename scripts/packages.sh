# shellcheck shell=bash
# The Debian packages that Weft needs. Sourced by the other scripts.

build_packages=(
  cmake g++ ninja-build pkg-config
  libcli11-dev libfmt-dev libhwy-dev libjpeg-dev libopenimageio-dev libpng-dev libstb-dev libtbb-dev
  libtinyexr-dev libwebp-dev libxxhash-dev libzstd-dev nlohmann-json3-dev zlib1g-dev
)

test_packages=(
  "${build_packages[@]}"
  clang clang-format clang-tidy flake8 g++-aarch64-linux-gnu googletest libclang-rt-dev libgtest-dev
  libsimde-dev mypy openimageio-tools python3 qemu-user shellcheck
)

# shellcheck disable=SC2034
bench_packages=("${test_packages[@]}" python3-matplotlib python3-numpy python3-openimageio)

install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. Going on, in case the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}
