/** Reads PAM's files, as pam.conf(5) describes them. */
import { type Files, textsOf } from '../evidence.js';
import { splitLines, words } from '../lines.js';

export const STACKS = /\/pam\.d\/|\/authselect\/.*(-auth|postlogin)$/;
export const TYPES = ['auth', 'account', 'password', 'session'];

export interface Entry {
  type: string;
  control: string;
  module: string;
  args: string[];
  /** The lines of a `substack`. */
  inner?: Entry[];
}

const PHASES = ['preauth', 'authfail', 'authsucc'];
/** Modules that take something from the user, and succeed only if it is right. */
const CREDENTIALS =
  /^pam_(unix\d*|sss(_gss)?|ldap|krb5|winbind|userdb|pwdfile|extrausers|radius(_auth)?|tacplus|systemd_home|pkcs11|p11|u2f|fprintd|yubico|oath|duo|google_authenticator|ssh_agent_auth)\.so$/;
const DEEPEST = 16;

export function isPamStack(path: string): boolean {
  return STACKS.test(path);
}

export function checksCredential({ module }: Entry): boolean {
  return CREDENTIALS.test(module);
}

export function parsePam(line: string): Entry | undefined {
  const found = /^\s*-?(auth|account|password|session)\s+(\[[^\]]*\]|\w+)\s+(\S+)([^#]*)/i.exec(line);
  if (!found) return undefined;
  const [, type = '', control = '', module = '', rest = ''] = found;
  return {
    type: type.toLowerCase(),
    control: control.toLowerCase(),
    module: module.replace(/.*\//, ''),
    args: words(rest).filter(Boolean),
  };
}

/** A module that is called once for each phase of a login is a separate setting in each. */
export function pamKey(line: string): string | undefined {
  const entry = parsePam(line);
  return entry && [entry.type, entry.module, ...entry.args.filter((arg) => PHASES.includes(arg))].join(' ');
}

/** One type's lines as PAM runs them for the file at `path`, with what it includes. */
export function stackOf(path: string, type: string, texts: Map<string, string>, depth = 0): Entry[] {
  const text = depth < DEEPEST ? texts.get(path) : undefined;
  // PAM fails a stack that includes a file which it cannot read.
  if (text === undefined) return [{ type, control: 'required', module: 'pam_deny.so', args: [] }];
  const included = (name: string): Entry[] => stackOf(`/etc/pam.d/${name.replace(/.*\//, '')}`, type, texts, depth + 1);
  return splitLines(text.replace(/\\\n/g, ' ')).flatMap((line) => {
    const [first, name = ''] = words(line);
    if (first === '@include') return included(name);
    const entry = parsePam(line);
    if (entry?.type !== type) return [];
    if (entry.control === 'include') return included(entry.module);
    return entry.control === 'substack' ? { ...entry, inner: included(entry.module) } : entry;
  });
}

export const pamTexts = (files: Files): Map<string, string> => textsOf(files, /^\/etc\/pam\.d\/[^/]+$/);

/** Those of the services that have a PAM file here. */
export const withStacks = (files: Files, services: string[]): string[] =>
  services.filter((service) => files.text(`/etc/pam.d/${service}`) !== undefined);

export const cronService = (files: Files): string | undefined => withStacks(files, ['crond', 'cron'])[0];

/** The modules that a service runs in one phase. */
export function modulesOf(files: Files, service: string, type: string): Entry[] {
  return flatten(stackOf(`/etc/pam.d/${service}`, type, pamTexts(files)));
}

/** The services by which people log in with a password. Of those that check it in the same way, only the first. */
export function loginServices(files: Files): string[] {
  const deciding = (entry: Entry): boolean =>
    checksCredential(entry) || /faillock|tally|permit|succeed/.test(entry.module);
  // A daemon that asks PAM has a stack of its own name.
  const daemons = files
    .paths(/^\/etc\/pam\.d\/(?!sshd$|crond?$|atd$|systemd|polkit)[\w-]+$/)
    .map((path) => path.replace(/.*\//, ''))
    .filter(
      (name) =>
        files.value(`unit:${name}.service`) &&
        modulesOf(files, name, 'auth').some(({ module }) => module === 'pam_unix.so'),
    );
  const ways = withStacks(files, ['sshd', 'login', 'sudo', ...daemons]).map((service) => ({
    service,
    way: JSON.stringify(modulesOf(files, service, 'auth').filter(deciding)),
  }));
  return ways
    .filter(({ way }, at) => ways.findIndex((other) => other.way === way) === at)
    .map(({ service }) => service);
}

/** Every module of a stack, those of its substacks too. */
export function flatten(stack: Entry[]): Entry[] {
  return stack.flatMap((entry) => (entry.inner ? flatten(entry.inner) : entry));
}
