#!/bin/bash
# The repo skill's check command in bundle.test.ts. It finds nothing, and notes what its unit lets it do.
can() { if "${@:2}" &>/dev/null; then echo "$1"; fi; }
{
  id -un
  can 'write the repository' touch /srv/notes/.git/probe
  can 'write elsewhere' touch /srv/open/probe
  can "read the key's file" cat /etc/stigwright/web.key
  can "read the key's credential" cat "${CREDENTIALS_DIRECTORY-/nowhere}"/*-web.key
  can 'reach the configured address' timeout 5 bash -c ': </dev/tcp/192.0.2.1/22'
  can 'reach another address' timeout 5 bash -c ': </dev/tcp/192.0.2.2/22'
} >/var/lib/stigwright/probe.txt
