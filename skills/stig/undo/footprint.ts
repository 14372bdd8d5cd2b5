/**
 * Tells what a change did from what others did while it ran. Linux does not say who wrote a file, so the question is whether
 * the change can have: its footprint is all that its commands can touch. What lies outside is never taken back.
 */
import { posix } from 'node:path';
import { readArguments } from '../shell/options.js';
import { type FileEffect, effectsOf, isKnown } from '../shell/programs.js';
import { ANY, FRESH, NAME, isLiteral } from '../shell/text.js';
import { SUBSYSTEMS, toolsNamed, triggered } from '../subsystems/index.js';
import { type Wording, traceOfChange } from './effects.js';

/** What happened to a resource. A unit is made by starting it, and `rights` is a file's mode or owner. */
export type Did = 'made' | 'removed' | 'changed' | 'rights';

const ALL: Did[] = ['made', 'removed', 'changed', 'rights'];
const DOES: Record<FileEffect['does'], Did[]> = {
  create: ['made', 'rights'],
  write: ['made', 'changed', 'rights'],
  delete: ['removed'],
  'set rights': ['rights'],
};
/** Only packages and administrators write here, and every version of configuration is kept. */
const SYSTEM =
  '^file:/(?:etc|boot|var/(?:lib/(?:aide|pam|authselect)|spool/cron)|usr/(?:local/(?:etc|s?bin)|share/pam-)|(?:usr/)?(?:s?bin|lib\\w*))';
const DOT_FILES = '^file:/(?:root|home/[^/]+)/\\.';
const WILD = new RegExp(`[${ANY}${NAME}]+|[*${FRESH}]|\\?|\\[[^\\]]+\\]|[^\\w/-]`, 'gu');

/** The source of a pattern for a text that is known only in part. JavaScript and `grep -P` read it alike. */
function patternOf(text: string): string {
  return text.replace(WILD, (part) => {
    if (part.includes(ANY) || part.includes(NAME)) return '.*';
    if (part === '*' || part === FRESH) return '[^/]*';
    return part === '?' || part.length > 2 ? '[^/]' : part === '\n' ? '.' : part.replace(/[ -~]/, '\\$&');
  });
}

export class Footprint {
  /** Each is a `Did`, a space, and then "=" with a resource or "~" with a pattern. "names unit:NAME" is for followers.sh. */
  readonly lines = new Set<string>();
  /** The files that it is known to write, and those that it gives to a program whose effect is not known. */
  readonly paths = new Set<string>();
  private readonly patterns = new Map<string, RegExp[]>();

  static of(change: Wording): Footprint {
    const footprint = new Footprint();
    const { calls, unread } = traceOfChange(change);
    // A path that is only known at run time was found by way of one that the script names.
    const words = calls.length > 0 ? calls.flatMap(({ argv }) => argv.slice(1)) : [change.text];
    const named = [
      ...new Set(words.flatMap((word) => word.match(/(?<![\w/.\uE000-\uE002])(?:\/[\w.@-]+){2,}/g) ?? [])),
    ];
    for (const { argv, folder } of calls) footprint.call(argv, folder, named);
    if (unread.length > 0) footprint.unknown(change.text.split(/[^\w./@-]+/));
    return footprint;
  }

  /** Of operations that take these back. */
  static around(resources: string[]): Footprint {
    const footprint = new Footprint();
    for (const resource of resources) {
      footprint.add(ALL.map((did) => `${did} =${resource}`));
      if (resource.startsWith('package:')) footprint.tool('dpkg');
    }
    return footprint;
  }

  has(did: Did, resource: string): boolean {
    return this.names(did, resource) || (this.patterns.get(did)?.some((pattern) => pattern.test(resource)) ?? false);
  }

  names(did: Did, resource: string): boolean {
    return this.lines.has(`${did} =${resource}`);
  }

  /** Looking at the kernel takes a second or two, so it is done only around such a change. */
  get reachesKernel(): boolean {
    return [...this.lines].some((line) => /^changed \S*(?:sysctl|kernel)\b/.test(line));
  }

  add(lines: string[]): void {
    for (const line of lines.filter((one) => !this.lines.has(one))) {
      this.lines.add(line);
      const [, did = '', source] = /^(\w+) ~(.*)/.exec(line) ?? [];
      if (source) this.patterns.set(did, [...(this.patterns.get(did) ?? []), new RegExp(source)]);
    }
  }

  /** Writing to a link changes its target. Each pair is a path, and where its links lead. */
  follow(links: [string, string][]): void {
    for (const [path, real] of links)
      this.add(ALL.flatMap((did) => (this.has(did, `file:${path}`) ? `${did} =file:${real}` : [])));
  }

  private match(dids: Did[], source: string): void {
    this.add(dids.map((did) => `${did} ~${source}`));
  }

  private call([name = '', ...args]: string[], folder: string, named: string[]): void {
    const isTool = this.tool(name, args);
    if (!isTool && !isKnown(name)) return this.unknown([name, ...args].flatMap((arg) => arg.split(/[^\w./@-]+/)));
    const { operands, has } = readArguments(args, 't p o type property');
    const effects = isKnown(name) ? effectsOf([name, ...args]) : [];
    for (const effect of effects) {
      if ('beyond' in effect) for (const path of args.filter((arg) => arg.startsWith('/'))) this.file('write', path);
      else if (effect.path.startsWith('/')) this.file(effect.does, effect.path);
      else if (!effect.path.startsWith(ANY) && !folder.includes(ANY))
        this.file(effect.does, `${folder}/${effect.path}`);
      else this.somewhere(effect.does, named);
    }
    if (name === 'systemctl' || name === 'service')
      this.units(name === 'service' ? operands.slice(0, 2).reverse() : operands);
    else if (name.includes('kill')) this.match(['removed', 'changed'], '^unit:');
    else if (name === 'mount') for (const point of operands) this.match(ALL, `^mount:${patternOf(point)}$`);
    else if (name === 'systemd-tmpfiles') this.match(['rights'], '^file:');
    else if (name === 'sysctl') {
      const keys = has('p', 'system', 'load')
        ? [ANY]
        : operands.flatMap((one) => /^(.*?)=|\uE000/.exec(one)?.[0] ?? []);
      for (const key of keys) this.match(['changed'], `^sysctl:${patternOf(key.replace('=', ''))}$`);
    } else if (this.has('made', `package:${name}`) && operands.length > 1) for (const one of operands) this.tool(one);
  }

  private tool(name: string, args: string[] = []): boolean {
    const tools = toolsNamed(name);
    for (const { changes, reads } of tools) if (!reads?.test(args.join(' '))) this.match(ALL, changes.source);
    return tools.length > 0;
  }

  private file(does: FileEffect['does'], given: string): void {
    const path = posix.normalize(given).replace(/(.)\/$/, '$1');
    if (path.startsWith('/proc/sys/'))
      return this.match(['changed'], `^sysctl:${patternOf(path.slice('/proc/sys/'.length).replaceAll('/', '.'))}$`);
    // These folders may be links into /usr.
    const whole = `^file:${/^\/(?:s?bin|lib\w*)\//.test(path) ? '(?:/usr)?' : ''}${patternOf(path)}`;
    if (isLiteral(path)) this.add(DOES[does].map((did) => `${did} =file:${path}`));
    if (isLiteral(path) && does !== 'create') this.paths.add(path);
    // `install -d` makes the folder whose mode it sets.
    if (isLiteral(path) && does === 'set rights') this.add([`made =file:${path}`]);
    // Copying to a folder writes below it, and an editor may leave a copy beside a file.
    if (does === 'write') this.match(['made'], `${whole}[.~-][^/]*$`);
    if (does === 'write' || !isLiteral(path) || whole.includes('?'))
      this.match(DOES[does], `${whole}${does === 'write' ? '(?:/|$)' : '$'}`);
    if (does === 'delete' || does === 'set rights') return;
    for (let folder = posix.dirname(path); folder.length > 1; folder = posix.dirname(folder))
      if (isLiteral(folder)) this.add([`made =file:${folder}`]);
    // What is generated from the file is made anew.
    for (const { name } of triggered('regenerate', [`file:${path}`]))
      for (const { changes } of SUBSYSTEMS.find((one) => one.name === name)?.tools ?? [])
        this.match(ALL, changes.source);
  }

  /** A file whose name is only known at run time. */
  private somewhere(does: FileEffect['does'], named: string[]): void {
    if (does === 'set rights') return this.match(['rights'], '^file:');
    this.match(DOES[does], DOT_FILES);
    const places = named.filter((path) => new RegExp(SYSTEM).test(`file:${path}`));
    if (places.length === 0) return this.match(DOES[does], SYSTEM);
    for (const path of places) {
      // Such as /etc/rsyslog.d/x for /etc/rsyslog.conf, and all of /etc/pam.d for one file in it.
      const top = /^\/etc\/[^/.]+/.exec(path)?.[0];
      this.match(DOES[does], `^file:${patternOf(top ?? path)}(?:[./]|$)`);
    }
  }

  private units([verb = '', ...names]: string[]): void {
    if (/^(?:|is-.*|list-.*|get-.*|status|show|cat|daemon-re.*|reset-failed)$/.test(verb)) return;
    if (verb === 'set-default') return this.file('write', '/etc/systemd/system/default.target');
    const links = !/start|stop|reload|kill/.test(verb);
    if (links) this.match(['made', 'removed'], '^file:/etc/systemd/system/[^/]+\\.(?:wants|requires)$');
    for (const name of names) {
      const stem = name.replace(/\.(?:service|socket|timer)$/, '');
      this.tool(stem);
      this.match(ALL, `^unit:${patternOf(stem)}(?:[.@]|$)`);
      if (links) this.match(ALL, `^file:/etc/(?:systemd/system/(?:[^/]+/)?|rc.\\.d/...)${patternOf(stem)}(?:[.@]|$)`);
      if (name.endsWith('.mount')) this.match(ALL, `^mount:/${patternOf(name.slice(0, -6).replaceAll('-', '/'))}$`);
      if (/^[\w:.@-]+$/.test(name)) this.add([`names unit:${name}`]);
    }
  }

  /**
   * Of a program that nothing is known of, all the configuration may be the work. What takes someone's data or service
   * away must still be named by it: a file elsewhere, a unit that started, a mount.
   */
  private unknown(words: string[]): void {
    this.match(ALL, `${SYSTEM}|${DOT_FILES}|^package:|^module:`);
    this.match(['rights'], '^file:');
    this.match(['removed', 'changed'], '^unit:');
    this.match(['changed'], '^(?:sysctl|kernel|mount):');
    for (const word of new Set(words)) {
      if (!word.startsWith('/')) this.add(['', '.service'].map((ending) => `made =unit:${word}${ending}`));
      else if (/^\/[^/]+\/./.test(word)) {
        this.add([...ALL.map((did) => `${did} =file:${word}`), `made =mount:${word}`]);
        this.paths.add(word);
      }
    }
  }
}
