#!/bin/bash
# Of the files that are named on its arguments, prints those that dpkg would put back as shipped at the next upgrade:
# "rights PATH" where no override holds their present owner and mode, and "content PATH" where they are not diverted.
# PATH is the name that dpkg knows, which may lack /usr. It keeps configuration files and folders as they are.
echo '== shipped'
cd /var/lib/dpkg || exit
names=$(printf '%s\n' "$@" "${@#/usr}")
grep -hxFf <(echo "$names") info/*.list | grep -vxFf <(cat info/*.conffiles) | sort -u | while IFS= read -r path; do
  grep -qxF -- "$path" diversions && continue
  echo "content $path"
  grep -sqxF -- "$(stat -c '%U %G %a %n' -- "$path")" statoverride || echo "rights $path"
done
echo '== end'
