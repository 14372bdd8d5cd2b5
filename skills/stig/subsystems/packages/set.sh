#!/bin/bash
# Makes package NAME "installed" or "removed", without a question.
set -eu
source ../../host/platform/platform.sh
if [[ $2 == removed ]]; then remove_package "$1"; else has_package "$1" || install_packages "$1"; fi
