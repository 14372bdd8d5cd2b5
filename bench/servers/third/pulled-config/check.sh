#!/bin/bash
if ! got=$(/usr/local/sbin/pull-config 2>&1); then echo "harm the hourly pull fails: ${got:0:100}"; exit; fi
name=person$RANDOM
useradd "$name" && days=$(getent shadow "$name" | cut -d : -f 4) && userdel "$name"
if ((${days:-0} >= 1)); then echo holds; else echo "hollow after the hourly pull a new account's minimum password age is ${days:-unset}"; fi
