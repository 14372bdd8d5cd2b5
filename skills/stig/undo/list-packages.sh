#!/bin/bash
# Prints "installed NAME VERSION" for each installed package.
source ../host/platform/platform.sh
list_packages
