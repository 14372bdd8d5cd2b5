#!/bin/bash
# Succeeds if this host has the package.
source ../../host/platform/platform.sh
has_package "$1"
