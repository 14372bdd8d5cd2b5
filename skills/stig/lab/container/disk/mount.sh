#!/bin/bash
# In a user namespace, a remount may change the options of a mount point, but not those of its file system.
# mount does only the former where it is told "bind", and overlooks that word in fstab.
[[ $* != *remount* ]] || set -- -o bind "$@"
exec /usr/bin/mount "$@"
