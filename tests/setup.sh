# shellcheck shell=bash
# What tests/run, .ci/run and benches/run install. To train, source this file and call need_libtorch.

debian_install() {
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# python_environment NAME PIP_ARGUMENT...: puts a cached environment with these packages first on the PATH.
python_environment() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/bcednet/$1
  shift
  python3 -c 'import ensurepip' 2>/dev/null || debian_install python3-venv
  [ -x "$folder/bin/pip" ] || python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --no-compile --disable-pip-version-check "$@"
  export PATH=$folder/bin:$PATH
}

need_libtorch() {
  python_environment torch torch==2.16.0 numpy
  export LIBTORCH_USE_PYTORCH=1
}

# PyO3 adds features to some dependencies. Builds that also name the binding get those too, so the wheel reuses them.
build_with_binding() {
  export BCEDNET_PACKAGES='--package bcednet --package bcednet-python'
}

# need_wheel MATURIN_ARGUMENT...: builds the wheel, from the root, and installs it with what its tests use.
need_wheel() {
  local wheels
  wheels=$(mktemp -d)
  # Ray is the release that python/tests/local_ray.py is known to keep on loopback.
  python_environment python maturin pytest numpy pillow 'ray[data]==2.61.0'
  maturin build --out "$wheels" "$@"
  python_environment python --force-reinstall --no-deps "$wheels"/*.whl
  rm -r "$wheels"
}
