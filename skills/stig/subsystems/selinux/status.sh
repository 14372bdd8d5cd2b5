#!/bin/bash
# Prints SELinux's mode, its policy, the kernel arguments that override its file, and whom it would have stopped.
exec 2>/dev/null
echo '== mode'
getenforce || echo Disabled
echo '== policy'
sestatus | sed -n 's/^Loaded policy name: *//p'
echo '== arguments'
grep -oE '\b(enforcing|selinux)=0' /proc/cmdline
echo '== denied'
# What was refused a file of our own says nothing of the server.
tail -n 100000 /var/log/audit/audit.log | grep -v 'path="[^"]*stigwright' | sed -nE 's/.*avc: +denied.* comm="([^"]+)".*permissive=1.*/\1/p' | sort -u | head -n 10
echo '== end'
