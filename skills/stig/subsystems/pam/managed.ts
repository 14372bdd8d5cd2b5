/**
 * pam-auth-update generates the middle of each of Debian's common-* files. It keeps changed arguments, and lines before
 * and after that part. Any other edit it either drops, or takes as a reason to give the files up, and packages' modules
 * then no longer arrive.
 */
import type { Step } from '../steps.js';
import { splitLines, squeeze } from '../lines.js';
import { pamKey, parsePam } from './stack.js';

export const BLOCKS_BEGIN = /^# here are the per-package modules/;
export const BLOCKS_END = /^# end of pam-auth-update config/;
export const PROFILES = '/usr/share/pam-configs';

interface Generated {
  line: string;
  /** `between` holds only pam_deny and pam_permit, and is written anew each time. */
  block: 'Primary' | 'between' | 'Additional';
  /** Where it came from, if pam-auth-update knows it. */
  profile?: string;
}

const recordOf = (path: string): string => path.replace('/etc/pam.d/common-', '/var/lib/pam/');

export function blocksOf(text: string): Generated[] {
  let block: Generated['block'] | undefined;
  return splitLines(text).flatMap((line) => {
    if (BLOCKS_BEGIN.test(line)) block = 'Primary';
    else if (line.startsWith("# here's the fallback")) block = 'between';
    else if (line.startsWith('# and here are more per-package modules')) block = 'Additional';
    else if (BLOCKS_END.test(line)) block = undefined;
    else if (block && (block !== 'between' || !/^\s*(?:#|$)|pam_(?:deny|permit)\.so/.test(line)))
      return { line, block };
    return [];
  });
}

/** The control and the module as they are spelt, without a jump's length. */
const headOf = (line: string): string =>
  (/^(?:\[[^\]]+\]|\w+)\s+\S+/.exec(line)?.[0] ?? line).replace(/=(?:\d+|end)\b/g, '=');

function origins(path: string, text: string, texts: Map<string, string>): Generated[] {
  const saved = (texts.get(recordOf(path)) ?? '').split(/^Module: /m).flatMap((part) => {
    const [profile, ...lines] = splitLines(part);
    return lines.map((line) => ({ profile, head: headOf(line) }));
  });
  let next = 0;
  return blocksOf(text).map(({ line, block }) => {
    const own = headOf(line.replace(/^\w+\s+/, ''));
    const at = saved.findIndex(({ head }, index) => block !== 'between' && index >= next && head === own);
    next = Math.max(next, at + 1);
    return { line, block, profile: saved[at]?.profile };
  });
}

/** The files of which pam-auth-update is in charge. `texts` holds the stacks, and its records in /var/lib/pam. */
export function managedFiles(texts: Map<string, string>): string[] {
  return [...texts]
    .filter(([path, text]) => path !== recordOf(path) && texts.has(recordOf(path)) && blocksOf(text).length > 0)
    .filter(([path, text]) => origins(path, text, texts).every(({ profile }) => profile))
    .map(([path]) => path);
}

const inProfile = (line: string): string =>
  squeeze(line)
    .replace(/^\S+ /, '')
    .replace(/\bsuccess=\d+/, 'success=end');

/** Its priority puts the line before the one that is to follow it. */
function newProfile(added: Generated, next: Generated | undefined, texts: Map<string, string>): Step[] {
  const block = added.block === 'Primary' ? 'Primary' : 'Additional';
  const follower = next?.block === block ? texts.get(`${PROFILES}/${next.profile}`) : undefined;
  const priority = Number(/^Priority:\s*(\d+)/m.exec(follower ?? '')?.[1] ?? -1) + 1;
  const name = `stigwright-${pamKey(added.line)
    ?.replace(/pam_|\.so/g, '')
    .replace(/\W+/g, '-')}`;
  const type = parsePam(added.line)?.type.replace(/^./, (first) => first.toUpperCase());
  const content = `Name: ${name}\nDefault: yes\nPriority: ${priority}\n${type}-Type: ${block}\n${type}:\n\t${inProfile(added.line)}\n`;
  return [
    { step: 'write_file', path: `${PROFILES}/${name}`, content, mode: '0644' },
    { step: 'shell', script: `pam-auth-update --enable ${name}` },
  ];
}

function changedProfile(profile: string, line: string, texts: Map<string, string>): Step[] {
  const path = `${PROFILES}/${profile}`;
  const type = parsePam(line)?.type ?? '';
  const sections = (texts.get(path) ?? '').split(/^(?=\S)/m).filter((part) => part.toLowerCase().startsWith(type));
  const same = sections.flatMap(splitLines).filter((present) => pamKey(`${type} ${present}`) === pamKey(line));
  return [
    ...same.map((present): Step => ({ step: 'set_line', path, replace: squeeze(present), line: inProfile(line) })),
    { step: 'shell', script: 'pam-auth-update' },
  ];
}

/** An edit that pam-auth-update would not keep is made in a profile, from which it generates the line. */
export function asProfile(path: string, after: string, texts: Map<string, string>): Step[] | undefined {
  if (!managedFiles(texts).includes(path)) return undefined;
  const [before, lines] = [origins(path, texts.get(path) ?? '', texts), origins(path, after, texts)];
  const at = lines.findIndex(({ profile }) => !profile);
  const edited = lines[at];
  if (!edited) return undefined;
  const profile = before.find(({ line }) => pamKey(line) === pamKey(edited.line))?.profile;
  return profile ? changedProfile(profile, edited.line, texts) : newProfile(edited, lines[at + 1], texts);
}
