/** Brings the guest to the state in which the rules are surveyed and their plans confirmed, and back. */
import { type Subject, Refusal, describe, note } from '../../../../appliance/sdk.js';
import type { Rule } from '../../scap/content/types.js';
import { upstreamFix } from '../../fix/fixes.js';
import { reads } from '../../scap/oval/reads.js';
import type { Rig } from '../rig.js';

export const PREPARED = 'stigwright-bench-prepared';
/** Each visit to the guest installs a package anew, which is worth it only if this many rules depend on it. */
const FEWEST_DEPENDANTS = 5;

function onlyAboutPackages({ checks }: Rule): boolean {
  const read = checks.map((check) => reads(check, []));
  return read.length > 0 && read.every(({ packages, paths }) => packages.length > 0 && paths.length === 0);
}

/** Many rules apply only once a package is there. These are the only fixes of the content that the benchmark uses. */
async function installPrerequisites({ parts: { catalogue, workspace }, signal }: Rig): Promise<void> {
  const required = catalogue.items
    .filter(({ id }) => catalogue.items.filter(({ requires }) => requires.includes(id)).length >= FEWEST_DEPENDANTS)
    .map(({ id }) => catalogue.rule(id));
  const tasks = required.filter(onlyAboutPackages).flatMap((rule) => {
    const change = upstreamFix(rule);
    return change ? [{ item: rule.id, change }] : [];
  });
  if (tasks.length === 0) return;
  const items = tasks.map(({ item }) => item);
  note(`Making other rules apply: ${items.map((id) => catalogue.rule(id).shortId).join(', ')}.`);
  const applied = await workspace.executor.apply(tasks, signal);
  const { grades } = await workspace.evaluator.grade(items, [], signal);
  const missing = grades.find(({ verdict }) => verdict === 'fail' || verdict === 'inconclusive');
  if (missing) {
    const printed = applied[items.indexOf(missing.item)]?.output.slice(-400) ?? '';
    throw new Refusal(
      `The content's fix for ${catalogue.rule(missing.item).shortId} did not work: ${describe(missing)}\n${printed}`,
      "Other rules need that package. Check the guest's repository, and give the command again.",
    );
  }
}

/** However the work ends, the guest is as it was found. After a kill, the next call puts it back. */
export function onPreparedGuest<T>(rig: Rig, work: (subject: Subject) => Promise<T>): Promise<T> {
  const { workspace, guest } = rig.parts;
  return rig.locked(async () => {
    await rig.begin();
    try {
      await workspace.checkpoint.drop(PREPARED, rig.signal);
      const subject = await workspace.connect({ writes: true }, rig.signal);
      await installPrerequisites(rig);
      return await work(subject);
    } finally {
      await rig.end();
      await workspace.checkpoint.drop(PREPARED, new AbortController().signal);
      guest.disconnect();
    }
  });
}
