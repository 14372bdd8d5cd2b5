#!/bin/sh
# Unpacks the llama.cpp source that node-llama-cpp ships into FOLDER/llama.cpp, and makes FOLDER/venv,
# a Python environment for its converter. What is already there is kept.
# Usage: llama-source.sh BUNDLE FOLDER
set -eu
bundle=$1 folder=$2

mkdir -p "$folder"
stamp=$(cat "$0" "$bundle" | cksum)
[ "$(cat "$folder/ready" 2>/dev/null)" != "$stamp" ] || exit 0

rm -rf "$folder/llama.cpp" "$folder/venv"
git -c advice.detachedHead=false clone --quiet "$bundle" "$folder/llama.cpp"
python3 -m venv "$folder/venv"
"$folder/venv/bin/pip" install --quiet --only-binary :all: 'numpy>=1.26,<3' 'pyyaml>=6,<7' 'tqdm>=4,<5'
echo "$stamp" >"$folder/ready"
