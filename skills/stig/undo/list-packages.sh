#!/bin/bash
# Prints NAME=VERSION for each package.
source ../host/platform/platform.sh
present_packages
