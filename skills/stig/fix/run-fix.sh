#!/bin/bash
# Runs the script on standard input with the interpreter that the arguments name. It is read from a descriptor, so
# no file system needs to allow execution, and its own standard input is empty.
export DEBIAN_FRONTEND=noninteractive
exec "$@" /dev/fd/4 4<&0 </dev/null 2>&1
