#!/bin/bash
# Unpacks the gzipped tar on standard input into the folder $1, which only root may enter.
set -e
install -d -m 700 -o 0 -g 0 "$1"
cd "$1"
rm -rf incoming
mkdir incoming
tar -xzmf - -C incoming --no-same-owner
chmod 600 incoming/*
# A power cut must not leave half a file under a name that an earlier record relies on.
sync incoming/*
mv incoming/* .
rmdir incoming
sync .
