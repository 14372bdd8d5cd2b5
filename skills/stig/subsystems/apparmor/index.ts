/**
 * A profile confines only the processes that start after it is loaded, so on a running server it would log nothing
 * before the next restart. Until then it refuses nothing either, and the kernel can be asked what it would refuse.
 */
import { linesOf, script } from '../../host/ssh/scripts.js';
import { type Files, type View, askParts, linesIn } from '../evidence.js';
import { type Service, servicesOf } from '../services/running.js';
import type { Guard, Harm, Subsystem } from '../subsystem.js';

const QUERY = script(import.meta.url, 'query.sh');
const OWNS = /^file:\/etc\/apparmor|^(?:unit|package|kernel):apparmor/;
/** A profile's authors have seen to what packages bring, and systemd reads a unit's own files for it. */
const SHIPPED = /^\/(?:usr|s?bin|lib\w*|etc\/(?:ssl|pki|init\.d|default|sysconfig|systemd))\//;

/** The name of the profile that attaches to the program. Its path may hold {a,b}, stars and variables. */
export function profileFor(program: string, files: Files): string | undefined {
  for (const { line } of linesIn(files, /^\/etc\/apparmor\.d\/[^/]+$/)) {
    const [, name, path] =
      /^(?:profile\s+(\S+)\s+)?(?:profile\s+)?([/@]\S+)\s.*\{$|^$/.exec(line.replace(/\{$/, ' {')) ?? [];
    const source = path
      ?.replace(/[.+()|^$[\]\\]/g, '\\$&')
      .replace(/@\{\w+\}|\*\*/g, '.+')
      .replaceAll('*', '[^/]*')
      .replace(/\{([^{}]*)\}/g, (_, choices: string) => `(?:${choices.replaceAll(',', '|')})`);
    if (source && new RegExp(`^(?:/usr)?${source}$`).test(program)) return name ?? path;
  }
  return undefined;
}

async function refusals(view: View, services: Service[]): Promise<Harm[]> {
  const confined = services.flatMap(({ unit, programs, open, names }) => {
    const profile = programs.flatMap((program) => profileFor(program, view.files) ?? [])[0];
    return profile ? { unit, profile, paths: [...open, ...names].filter((path) => !SHIPPED.test(path)) } : [];
  });
  if (confined.length === 0) return [];
  const part = await askParts(view, QUERY, ...confined.flatMap(({ profile, paths }) => [profile, paths.join('\n')]));
  return confined.flatMap(({ unit, profile }) =>
    linesOf(part(`profile ${profile}`)).map((path) => ({
      text: `From its next start, the profile ${profile} in /etc/apparmor.d would keep ${unit} from ${path}.`,
      choices: `Allow ${path} in that profile's file in /etc/apparmor.d/local, or waive the rule.`,
    })),
  );
}

const filesAllowed: Guard = {
  name: 'AppArmor',
  when: OWNS,
  async learn(first) {
    const services = await servicesOf(first);
    const before = (await refusals(first, services)).map(({ text }) => text);
    return async (view) => (await refusals(view, services)).filter(({ text }) => !before.includes(text));
  },
};

export const apparmor: Subsystem = {
  name: 'apparmor',
  owns: OWNS,
  tools: [
    { others: 'apparmor apparmor_parser aa-enforce aa-complain', changes: /^kernel:apparmor$|^file:\/etc\/apparmor/ },
  ],
  state: script(import.meta.url, 'state.sh'),
  affects: 'Services that have a profile, from their next start',
  refusals: [[/apparmor="DENIED"/]],
  guards: [filesAllowed],
};
