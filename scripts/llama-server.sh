#!/bin/sh
# Installs llama.cpp's llama-server from conda-forge beside the models, for the tests of the endpoint back end.
# Where there is no micromamba it says so and succeeds, and those tests are skipped.
set -eu
prefix=${STIGWRIGHT_MODELS:-$(dirname "$0")/../models}/llama-server

[ ! -x "$prefix/bin/llama-server" ] || exit 0
if ! command -v micromamba >/dev/null; then
  echo "micromamba is not installed, so llama-server is not either; the endpoint tests will be skipped." >&2
  exit 0
fi
micromamba create --quiet --yes --prefix "$(realpath -m "$prefix")" --channel conda-forge 'llama.cpp=*=cpu*'
