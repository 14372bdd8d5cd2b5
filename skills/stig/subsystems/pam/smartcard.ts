/** pam_pkcs11 reads a setting only in its own block, where a check takes it anywhere in the file. */
import { script } from '../../host/ssh/scripts.js';
import { type Gap, type Probe, evidenceLines, scriptStep } from '../evidence.js';
import { keyword, splitLines, squeeze } from '../lines.js';

const FILE = '/etc/pam_pkcs11/pam_pkcs11.conf';
const MOVE = script(import.meta.url, 'smartcard.sh');

/** Each setting, with the blocks around it. */
function settingsIn(text: string): { line: string; within: string }[] {
  const open: string[] = [];
  return splitLines(text).flatMap((whole) => {
    const line = squeeze(whole.replace(/#.*/, ''));
    if (line.endsWith('{')) open.push(line.slice(0, -1).trim());
    else if (line.startsWith('}')) open.pop();
    else if (line) return { line, within: open.join(' / ') };
    return [];
  });
}

export const smartcardSettings: Probe = (tests, view, demand) => {
  const evidence = evidenceLines(tests, /^\/etc\/pam_pkcs11\/pam_pkcs11\.conf$/, view);
  const settings = settingsIn(view.files.text(FILE) ?? '');
  const find = (key: string, block: string): string | undefined =>
    settings.find(({ line, within }) => within === block && keyword(line) === key)?.line;
  const module = /=\s*([\w-]+)/.exec(find('use_pkcs11_module', 'pam_pkcs11') ?? '')?.[1] ?? 'default';
  const gaps = evidence.flatMap(({ line }): Gap[] => {
    const key = keyword(line);
    const used = find(key, `pam_pkcs11 / pkcs11_module ${module}`) ?? find(key, 'pam_pkcs11');
    if (used && !demand.wouldFail({ files: { [FILE]: { text: `${used}\n` } } })) return [];
    const stray = settings.some((one) => one.within === '' && one.line === squeeze(line));
    return [
      {
        text: `pam_pkcs11 reads ${used ? `"${used}"` : `no ${key}`}: "${line}" is outside the block that it uses`,
        paths: [FILE],
        ...(stray && find(key, 'pam_pkcs11') && { cure: [scriptStep(MOVE, FILE, key, line)] }),
      },
    ];
  });
  return Promise.resolve(evidence.length > 0 ? { asked: 'the blocks of pam_pkcs11.conf', gaps } : undefined);
};
