/** Reduces a line of a log to what stays the same each time that it is said, and judges what it tells of. */
import { sha256 } from '../../../appliance/sdk.js';
import { everyOf } from '../subsystems/index.js';

/** The system's own words for saying no. A database that refuses its client a table says "for" or "to". */
const REFUSAL = /permission denied(?! (?:for|to) | \()|operation not permitted|read-only file system|access denied by/i;
const FAILURE =
  /\b(?:fail(?:ed|ure|s)?|errors?|fatal|cannot|can't|could ?n[o']t|unable|invalid|refused|denied|not found|no such)\b/i;
/** Any client can bring these about, whatever has been changed. */
const CHATTER =
  /invalid user|failed (?:password|none|publickey)|authentication fail|incorrect password|connection (?:closed|reset|timed out)|broken pipe|_exchange_identification|banner exchange|invalid format|"(?:GET|POST|HEAD|PUT) [^"]*" \d{3} /i;
/** Our trials fail on purpose, and have no network. PAM tries to raise limits in each session, and goes on without. Permissive SELinux refuses nothing. After an error, sssd adds its latest debugging lines, each behind a star. */
const HARMLESS = /stigwright|unable to resolve host|Could not set limit|permissive=1|^\* +\(\d{4}-/;

/** The kernel's record of what SELinux or AppArmor refused. It reaches the journal or the audit log, as auditd comes and goes. */
const DENIAL = /avc: +denied|apparmor="DENIED"/;
const DENIED = /\{.*?\}|\b(?:tclass|operation|profile)=\S+|:\w+_t\b/g;

export const isDenial = (text: string): boolean => DENIAL.test(text);

const VARYING: [RegExp, string][] = [
  [/\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b/g, ''],
  [/\S*\/\S*/g, '/'],
  [/\S*\d\S*/g, '0'],
  [/(["'`])[^"'`\s]*["'`]/g, '""'],
  [/\s+/g, ' '],
];

/** `refusal`: something was not allowed. `failure`: something went wrong, as things also do by themselves. */
export function gravityOf(text: string): 'refusal' | 'failure' | undefined {
  if (HARMLESS.test(text)) return undefined;
  if (REFUSAL.test(text) || everyOf('refusals').some(([said]) => said.test(text))) return 'refusal';
  return FAILURE.test(text) && !CHATTER.test(text) && !text.includes('COMMAND=') ? 'failure' : undefined;
}

/** Whether it says only that another host is out of reach, as every host is for a clone. */
export function missesHost(text: string, site: Record<string, string>): boolean {
  if (gravityOf(text) === 'refusal') return false;
  if (everyOf('cutOff').some((said) => said.test(text))) return true;
  const hosts = Object.values(site).flatMap((value) => value.match(/[\w-]+(?:\.[\w-]+)+/g) ?? []);
  return /connect|resolv|reach|no route|not found|timed out/i.test(text) && hosts.some((host) => text.includes(host));
}

export function pathsIn(text: string): string[] {
  return (text.match(/(?<![\w/.])(?:\/[\w.@+-]+)+/g) ?? []).map((path) => path.replace(/\.$/, ''));
}

/**
 * Equal for lines that say the same of the same party. `parties` are the accounts and peers that use the server, so that
 * what strangers are told every day does not hide that one of them is. A refusal also keeps the top of its first path.
 */
export function templateOf(source: string, text: string, parties: ReadonlySet<string>): string {
  const named = [...new Set(text.split(/[^\w.:@-]+|[.:](?:\s|$)/).filter((word) => parties.has(word)))];
  const place = gravityOf(text) === 'refusal' ? pathsIn(text)[0]?.split('/').slice(0, 3).join('/') : '';
  if (isDenial(text)) return sha256([text.match(DENIED), place].join('\n')).slice(0, 12);
  const shape = VARYING.reduce((line, [part, by]) => line.replace(part, by), text).trim();
  // Only a digest is stored, since a log may hold a secret.
  return sha256([source, shape.slice(0, 160), named.sort(), place].join('\n').replace(/\d{3,}(?![.\d])/g, '')).slice(
    0,
    12,
  );
}
