#!/bin/bash
# Keeps each of these packages as it is installed, so that its removal can be undone where no repository has it.
source ../../host/platform/platform.sh
for name; do keep_package "$name" || exit; done
echo '== end'
