/** Follows the server's logs: the journal, the audit log, and the files that its services write. */
import { linesOf, script } from '../host/ssh/scripts.js';
import { useOf } from '../subsystems/accounts/logins.js';
import { accountsOf } from '../subsystems/accounts/people.js';
import { type View, askSections } from '../subsystems/evidence.js';
import { type Service, servicesOf } from '../subsystems/services/running.js';
import type { Said } from './blame.js';
import { gravityOf, isDenial, templateOf } from './templates.js';

const READ = script(import.meta.url, 'read.sh');
const AUDIT_LOG = '/var/log/audit/audit.log';
/** They only repeat the journal. */
const SYSLOG_DAEMONS = /^(?:r?syslog|systemd-journal)/;
const MOST_FILES = 200;

export interface Line extends Said {
  /** A program, or a log file. */
  source: string;
  template: string;
  /** By the appliance's clock. For a line of a file, when it was read. */
  at: number;
}

const nameOf = (path: string): string => path.replace(/.*\//, '');

export class Logs {
  /** In the server's seconds. */
  private since = 'all';
  private readonly places = new Map<string, string>();

  private constructor(
    private readonly services: Service[],
    private readonly parties: Set<string>,
  ) {
    // Some programs open their log for each line, so what their configuration names counts too.
    const files = services
      .filter(({ unit }) => !SYSLOG_DAEMONS.test(unit))
      .flatMap(({ logs, names }) => [...logs, ...names.filter((path) => path.endsWith('.log'))]);
    for (const path of [AUDIT_LOG, ...new Set(files)].slice(0, MOST_FILES)) this.places.set(path, '-');
  }

  static async of(view: View): Promise<Logs> {
    const { logins } = await useOf(view);
    const people = accountsOf(view.files).filter(({ canLogIn, uid }) => canLogIn && uid !== '0');
    const parties = [...people.map(({ name }) => name), ...logins.flatMap(({ user, address }) => [user, address])];
    return new Logs(await servicesOf(view), new Set(parties));
  }

  /** The first time, the last week. Then what has been logged since. */
  async read(view: View): Promise<Line[]> {
    const parts = await askSections(view, READ, this.since, ...[...this.places].flat());
    const [now, readAt] = [(this.since = parts.get('now') ?? ''), Date.now()];
    const lines = linesOf(parts.get('journal') ?? '').flatMap((row) => {
      const [, time, source = '', text] = /^([\d.]+) ([^\s[:]+)\S*: (.*)/.exec(row) ?? [];
      return text ? this.lineOf(source, text, readAt - (Number(now) - Number(time)) * 1000) : [];
    });
    for (const [title, rows] of parts) {
      const [, place, path = ''] = /^file (\S+) (.*)/.exec(title) ?? [];
      if (!place) continue;
      this.places.set(path, place);
      lines.push(...linesOf(rows).flatMap((text) => this.lineOf(path, text, readAt)));
    }
    return lines;
  }

  /** None where it tells of no refusal or failure. */
  lineOf(source: string, text: string, at = Date.now()): Line[] {
    // Only our trials have sudo run the PAM stack of another service.
    if (!gravityOf(text) || (source === 'sudo' && /^pam_\w+\((?!sudo)/.test(text))) return [];
    const line = { source, text, at, template: templateOf(source, text, this.parties) };
    // The daemon that wrote a denial down has no part in it.
    if (isDenial(text)) return [line];
    const service = this.services.find(({ unit, programs, logs, names }) =>
      source.startsWith('/')
        ? logs.includes(source) || names.includes(source)
        : [unit.replace(/[.@].*/, ''), ...programs.map(nameOf)].includes(source.replace(/\/.*/, '')),
    );
    return [{ ...line, service }];
  }
}
