#!/bin/bash
# Runs the script on standard input, which then has no input of its own to wait for.
export DEBIAN_FRONTEND=noninteractive
IFS= read -r -d '' script
exec </dev/null
set -e
eval "$script"
