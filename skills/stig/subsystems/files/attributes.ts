/** What a fix drops in passing: `sed -i` cuts a link, `chown` clears set-id bits, a new copy has no ACL or label. */
import type { FileState } from '../../host/ssh/file-state.js';
import { linesOf, script } from '../../host/ssh/scripts.js';
import { writtenFromModules } from '../crypto/modules.js';
import { askParts } from '../evidence.js';
import type { Guard, Harm } from '../subsystem.js';

const ATTRIBUTES = script(import.meta.url, 'attributes.sh');
const setId = ({ mode, type }: FileState): number => (type === 'f' ? parseInt(mode, 8) & 0o6000 : 0);

function dropped(path: string, before: FileState, now: FileState): Harm[] {
  if (before.type === 'l' && now.type === 'f') {
    return [{ text: `${path} was a link to ${before.link}, and is now a file that no longer follows it.` }];
  }
  // With the owner as it was, the mode was changed on purpose.
  if (before.owner === now.owner || !(setId(before) & ~setId(now))) return [];
  const choices = `Waive that file alone, with files = ["${path}"] in a waiver.`;
  return [{ text: `${path} lost its set-user-ID or set-group-ID bit with its owner or group.`, choices }];
}

export const fileAttributes: Guard = {
  name: 'file attributes',
  when: /^file:/,
  async learn(first) {
    const states = new Map([...first.files.all()].filter(([, state]) => state.type === 'l' || setId(state)));
    const part = await askParts(first, ATTRIBUTES);
    const had = (kind: string): string[] => linesOf(part(kind));
    const special = new Set([...had('ACL'), ...had('capabilities')]);
    const labels = new Map([...first.files.all()].flatMap(([path, { label }]) => (label ? [[path, label]] : [])));
    return async (view, touched) => {
      const changed = touched.flatMap((one) => /^file:(.*)/.exec(one)?.[1] ?? []);
      const paths = (touched.length > 0 ? changed : [...states.keys(), ...special]).filter((path) =>
        view.files.file(path),
      );
      const harms = paths.flatMap((path) => {
        const [before, now] = [states.get(path), view.files.file(path)];
        return before && now && !writtenFromModules(path, view.files) ? dropped(path, before, now) : [];
      });
      const asked =
        touched.length > 0 && view.files.value('mount:/sys/fs/selinux')
          ? paths
          : paths.filter((path) => special.has(path));
      if (asked.length === 0) return harms;
      const now = await askParts(view, ATTRIBUTES, ...asked);
      const lost = ['ACL', 'capabilities'].flatMap((kind) =>
        had(kind)
          .filter((path) => asked.includes(path) && !linesOf(now(kind)).includes(path))
          .map((path) => `${path} has lost its ${kind}.`),
      );
      const wasSo = (path: string): boolean =>
        labels.has(path) ? labels.get(path) === view.files.file(path)?.label : had('label').includes(path);
      const mislabelled = linesOf(now('label')).filter((path) => !wasSo(path));
      return [
        ...harms,
        ...[...lost, ...mislabelled.map((path) => `${path} has a wrong SELinux label.`)].map((text) => ({ text })),
      ];
    };
  },
};
