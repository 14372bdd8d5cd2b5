import { linesOf } from '../../host/ssh/scripts.js';
import { type View, askParts } from '../evidence.js';
import type { Guard } from '../subsystem.js';

/** Each mount, with its type and the drivers on the way to its disk. */
const NEEDED = String.raw`echo '== needed'
findmnt -rno TARGET,FSTYPE,MAJ:MIN | while read -r point type device; do
  echo "$type $point"
  for part in "/sys/dev/block/$device" "/sys/dev/block/$device"/slaves/*; do
    folder=$(realpath -eq "$part")
    while [[ $folder == /sys/* ]]; do
      [[ ! -e $folder/driver/module ]] || echo "$(basename "$(realpath "$folder/driver/module")") $point"
      folder=$(dirname "$folder")
    done
  done
done
echo '== end'`;

async function barred(view: View): Promise<string[]> {
  const settings = await view.ask("modprobe -c 2>/dev/null | grep -E '^(install|blacklist) '; echo .");
  return linesOf(settings).flatMap(
    (line) => /^(?:blacklist (\S+)|install (\S+) \S*(?:true|false)$)/.exec(line)?.slice(1) ?? [],
  );
}

/** A module that is barred stays loaded, so what is mounted through it is lost only at the next boot. */
export const modulesInUse: Guard = {
  name: 'modules',
  when: /modprobe\.(?:d\/|conf)/,
  async learn(first) {
    const needed = linesOf((await askParts(first.server, NEEDED))('needed')).map((row) => row.split(' '));
    const before = await barred(first);
    return async (view) => {
      const now = (await barred(view)).filter((name) => !before.includes(name));
      return needed.flatMap(([name = '', point]) =>
        now.includes(name)
          ? {
              text: `${point} is mounted by way of the module ${name}, which could no longer be loaded.`,
              choices: `Move what is on ${point} elsewhere, or waive the rule.`,
            }
          : [],
      );
    };
  },
};
