/** A package's next upgrade puts its files back as they were shipped, unless dpkg is told to keep them. */
import { someOf } from '../../../../appliance/sdk.js';
import { linesOf, script } from '../../host/ssh/scripts.js';
import { type Gap, askParts, scriptStep } from '../evidence.js';
import type { LooseEnds } from '../subsystem.js';

const SHIPPED = script(import.meta.url, 'shipped.sh');
const KEEP = {
  rights: `for path; do dpkg-statoverride --quiet --force-statoverride-add --add "$(stat -c %U "$path")" "$(stat -c %G "$path")" "$(stat -c %a "$path")" "$path"; done`,
  content: 'for path; do dpkg-divert --quiet --local --no-rename --add "$path"; done',
};

export const undoneByUpgrade: LooseEnds = async ({ files }, view) => {
  const changed = files.flatMap(({ path, before, after }) => {
    if (before?.type !== 'f' || after?.type !== 'f') return [];
    const isEdited = before.digest !== after.digest || before.onServer !== after.onServer;
    const hasNewRights = before.mode !== after.mode || before.owner !== after.owner;
    return isEdited || hasNewRights ? { path, kind: isEdited ? 'content' : 'rights' } : [];
  });
  if (changed.length === 0 || !view.files.value('package:dpkg')) return [];
  const rows = linesOf((await askParts(view, SHIPPED, ...changed.map(({ path }) => path)))('shipped'));
  return Object.entries(KEEP).flatMap(([kind, keep]): Gap[] => {
    const paths = changed
      .filter((one) => one.kind === kind)
      .flatMap(({ path }) => [path, path.replace(/^\/usr/, '')].find((name) => rows.includes(`${kind} ${name}`)) ?? []);
    const text = `the next upgrade would put ${someOf(paths, 5)} back as shipped`;
    return paths.length > 0 ? [{ text, paths, cure: [scriptStep(keep, ...paths)] }] : [];
  });
};
