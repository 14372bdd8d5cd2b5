/** A service reads its configuration as it starts, so a typing error would otherwise show only at the site's next reboot. */
import { type Check, type Effect, oneLine } from '../../../appliance/sdk.js';
import { outputOf, script } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import { type View, NoAnswer } from '../subsystems/evidence.js';
import { SUBSYSTEMS, everyOf } from '../subsystems/index.js';
import { type Service, configures, servicesOf } from '../subsystems/services/running.js';
import { type ChangeRecord, changedPackages, sameContent } from './record.js';

const AGAIN = script(import.meta.url, '../subsystems/services/again.sh');

/** A subsystem sees to its own files, and a package's scripts to those that it brings. */
function editedBy(record: ChangeRecord): string[] {
  return record.files
    .filter(
      ({ before, after }) => !(before && after && sameContent(before, after)) && (before ?? !changedPackages(record)),
    )
    .map(({ path }) => path)
    .filter((path) => !SUBSYSTEMS.some(({ owns }) => owns.test(`file:${path}`)));
}

export class Rereading {
  private services?: Service[];
  private readonly failures = new Map<string, string>();

  /** `freely`: nobody is served, so a service is restarted where a reload would do. */
  constructor(
    private readonly guest: Guest,
    private readonly freely: boolean,
  ) {}

  /** After a restore or a reboot, the guard of services judges them. */
  notice(touched?: string[]): void {
    if (!touched) this.failures.clear();
  }

  /** Has each service that the records reconfigure read its files. Returns that as effects, for each record. */
  async after(records: ChangeRecord[], signal: AbortSignal): Promise<Effect[][]> {
    const edited = records.map(editedBy);
    const effects: Effect[][] = records.map(() => []);
    for (const service of this.services ?? []) {
      const own = edited.map((paths) => paths.filter((path) => configures(path, service)));
      if (own.flat().length === 0 || everyOf('daemons').includes(service.unit)) continue;
      const { unit } = service;
      const outcome = await this.guest.run(
        { script: AGAIN, args: [unit, this.freely ? 'restart' : ''], seconds: 300 },
        signal,
      );
      if (outcome.code === 0) this.failures.delete(unit);
      else
        this.failures.set(
          unit,
          `${unit} does not take ${own.flat().join(', ')} as changed: ${oneLine(outputOf(outcome), 600)}`,
        );
      const summary = outcome.code === 0 ? outputOf(outcome) : 'did not take its new configuration';
      for (const [at, paths] of own.entries())
        if (paths.length > 0) effects[at]?.push({ resource: `unit:${unit}`, summary });
    }
    return effects;
  }

  /** The first call learns which services run. */
  async check(view: View): Promise<Check> {
    const name = 'configuration of services';
    try {
      this.services ??= await servicesOf(view);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      return { name, status: 'warning', detail: `This is not guarded, since ${error.message}.` };
    }
    return { name, status: this.failures.size > 0 ? 'failed' : 'ok', detail: [...this.failures.values()].join(' ') };
  }
}
