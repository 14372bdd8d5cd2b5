import { linesOf } from '../../host/ssh/scripts.js';
import {
  type Gap,
  type Probe,
  type View,
  evidenceLines,
  linesBehindVariables,
  scriptStep,
  subjectOf,
  wantedText,
} from '../evidence.js';
import { matchedLines, optionsInUse, otherInstances } from './overrides.js';

export const FILES = /^\/etc\/ssh\/sshd_config(?:\.d\/[^/]+\.conf)?$/;
const POLICY = '/etc/crypto-policies/back-ends/opensshserver.config';
const WITH_POLICY = new RegExp(`${FILES.source}|^${POLICY}$`);
/** Drop-ins are read in the order of their names, and RHEL's own, which includes the policy, is 50-redhat.conf. */
const BEFORE_POLICY = '/etc/ssh/sshd_config.d/00-stigwright.conf';
/** RHEL 8 gives sshd the policy on its command line, where it wins over every file. */
const AS_OPTIONS = `. ${POLICY}; . /etc/sysconfig/sshd; sshd $OPTIONS $CRYPTO_POLICY`;
const PUT_FIRST = 'sed -i --follow-symlinks "1i $2" "$1"';
const ALIASES: Record<string, string> = { challengeresponseauthentication: 'kbdinteractiveauthentication' };

function settingOf(line: string): { key: string; value: string } {
  const [, word = '', value = ''] = /^(\w+)[\s=]*(.*?)(?:\s+#.*)?$/.exec(line) ?? [];
  const key = word.toLowerCase();
  return { key: ALIASES[key] ?? key, value: value.replaceAll('"', '').toLowerCase() };
}

export function valueIn(dump: string, key: string): string | undefined {
  const values = linesOf(dump)
    .map(settingOf)
    .filter((setting) => setting.key === key);
  return values.length > 0 ? values.map(({ value }) => value).join(' ') : undefined;
}

/** What `sshd -T` prints, with the `Match` blocks of a user where one is given. */
export function settingsFor(view: View, user?: string): Promise<string> {
  const sshd = /^CRYPTO_POLICY=/m.test(view.files.text(POLICY) ?? '') ? AS_OPTIONS : 'sshd';
  return user ? view.ask(`${sshd} -T -C "user=$1,host=localhost,addr=127.0.0.1"`, user) : view.ask(`${sshd} -T`);
}

/** sshd prints its own spelling, such as 60 for 1m, so it is asked how it would print the line. */
async function agrees(line: string, effective: string, view: View): Promise<boolean> {
  const { key, value } = settingOf(line);
  return value === effective || valueIn(await view.ask('sshd -T -f /dev/null -o "$1"', line), key) === effective;
}

/** The first value wins, drop-ins come first, and `Match` narrows: a line in the file proves little. */
export const effectiveSettings: Probe = async (tests, view) => {
  const concerned = tests.filter((test) => /sshd_config|opensshserver/.test(wantedText([test]) + subjectOf([test])));
  const evidence = [...evidenceLines(concerned, WITH_POLICY, view), ...linesBehindVariables(concerned, FILES, view)];
  if (evidence.length === 0 && !concerned.some((test) => test.type.startsWith('textfilecontent'))) return undefined;
  const words = new Set(wantedText(concerned).toLowerCase().replace(/\\\w/g, ' ').match(/\w+/g));
  const set = view.files
    .paths(WITH_POLICY)
    .flatMap((path) => linesOf(view.files.text(path) ?? '').map((line) => ({ path, line, ...settingOf(line) })));
  const keys = new Set([
    ...evidence.map(({ line }) => settingOf(line).key),
    ...set.map(({ key }) => key).filter((key) => words.has(key)),
  ]);
  const dumps = [await settingsFor(view)];
  if (set.some(({ key }) => key === 'match')) dumps.push(await settingsFor(view, view.user));
  if (!dumps.every((dump) => valueIn(dump, 'port')))
    return { asked: 'sshd -T', gaps: [{ text: `sshd -T fails: ${dumps.join('').slice(0, 300)}` }] };

  // Of a setting that this sshd does not print, nothing is known.
  if (keys.size > 0 && ![...keys].some((key) => valueIn(dumps.join('\n'), key))) return undefined;

  const gaps: Gap[] = [];
  const overrides = [...matchedLines(view.files), ...(await optionsInUse(view))];
  for (const key of keys) {
    const accepted = evidence.map(({ line }) => line).filter((line) => settingOf(line).key === key);
    const general = valueIn(dumps[0] ?? '', key);
    // The scanner has judged the lines of its own files, and the policy's options are in the dump.
    for (const { line, where, path, untilReboot } of overrides.filter((one) => settingOf(one.line).key === key)) {
      if (general === undefined || WITH_POLICY.test(path ?? '') || (await agrees(line, general, view))) continue;
      gaps.push({ text: `sshd has "${line}" ${where}`, paths: path ? [path] : [], untilReboot });
    }
    for (const path of general === undefined ? [] : otherInstances(view.files)) {
      const other = valueIn(await view.ask('sshd -T -f "$1"', path), key);
      const line = accepted[0];
      if (other === undefined || other === general || !line) continue;
      const cure = [scriptStep(PUT_FIRST, path, line)];
      gaps.push({ text: `the sshd that reads ${path} has "${key} ${other}"`, paths: [path], line, cure });
    }
    for (const effective of new Set(dumps.map((dump) => valueIn(dump, key)))) {
      if (effective === undefined) continue;
      // With no line to its credit, the rule passed on sshd's default.
      let holds = accepted.length === 0 && valueIn(await view.ask('sshd -T -f /dev/null'), key) === effective;
      for (const line of accepted) holds ||= await agrees(line, effective, view);
      if (holds) continue;
      const lines = set.filter((one) => one.key === key);
      const places = lines.map(({ path, line }) => `${path} has "${line}"`);
      const [line] = accepted;
      const byPolicy = lines.some(({ path, value }) => path === POLICY && value === effective);
      gaps.push({
        text: `sshd -T says "${key} ${effective}": ${places.join('; ')}. The first outside a Match block wins.`,
        paths: lines.map(({ path }) => path),
        ...(byPolicy && line && { cure: [{ step: 'set_line', path: BEFORE_POLICY, line }] }),
      });
    }
  }
  return { asked: 'sshd -T', gaps };
};
