/** Wires the skill's parts together for one target. */
import { dirname, resolve } from 'node:path';
import { type Opening, type Workspace, Refusal, parseConfig, sha256, unjournalledNotes } from '../../appliance/sdk.js';
import { checkpointsOf } from './undo/checkpoints.js';
import { resourcesOf } from './undo/record.js';
import { UndoLog } from './undo/undo-log.js';
import { lendRepositories } from './host/clone/repositories.js';
import { Complaints } from './complaints/complaints.js';
import { Days } from './days/days.js';
import { GoingBack } from './days/going-back.js';
import { Rereading } from './undo/rereading.js';
import { Timer } from './undo/timer/timer.js';
import { Describer } from './undo/describe.js';
import { Images } from './undo/images.js';
import { Inventory } from './undo/inventory.js';
import { StigRevert } from './undo/revert.js';
import { Tracker } from './undo/tracker.js';
import { type StigConfig, stigConfig } from './config.js';
import { Applicability } from './grading/applicability.js';
import { Cures } from './grading/cures.js';
import { StigEvaluator } from './grading/evaluator.js';
import { Grader } from './grading/grader.js';
import { lockKey } from './host/ssh/config.js';
import { SshGuest } from './host/ssh/index.js';
import { Redactor } from './secrets/redactor.js';
import { withoutSecrets } from './secrets/without-secrets.js';
import { Health } from './health/health.js';
import { Coverage } from './reports/manual/coverage.js';
import { ManualValues } from './reports/manual/prevail.js';
import { readManual } from './reports/manual/read.js';
import { Virsh } from './host/hypervisor/virsh.js';
import { StigExecutor } from './fix/executor.js';
import { fixesIn, operatorFix } from './fix/fixes.js';
import { Planner } from './fix/planner.js';
import { Catalogue } from './fix/rules/catalogue.js';
import { Decisions } from './fix/rules/decisions.js';
import { StigQueue } from './queue.js';
import { SiteWrites } from './fix/rules/site-writes.js';
import { checkSite, siteValueFor } from './fix/rules/site.js';
import { loadContent, requireRule } from './scap/content/load.js';
import type { Content } from './scap/content/types.js';
import { Abilities } from './scap/scan/abilities.js';
import { Scanner } from './scap/scan/scanner.js';
import { migrate } from './migrate.js';
import { cloneFor } from './setup/cloning.js';
import { preflight } from './setup/preflight.js';
import { Lacks } from './subsystems/lacks.js';
import { Repository } from './subsystems/packages/repository.js';

export function contentFor(
  { content, site }: StigConfig,
  flags: Opening['flags'],
  base: string,
  manualValues?: ManualValues,
): Promise<Content> {
  const path = (file: string | undefined): string | undefined => file && resolve(base, file);
  return loadContent({
    file: flags.content ?? resolve(base, content.file),
    profile: flags.profile ?? content.profile,
    tailoring: flags.tailoring ?? path(content.tailoring),
    fixesFrom: path(content.fixes_from),
    outdated: content.outdated,
    values: (id, usual) => siteValueFor(site, id, usual),
    corrections: manualValues && ((rules) => manualValues.corrections(rules)),
  });
}

/** Names the content, where the flags have made it another than the config's. A newer file of the same STIG is not. */
async function oneOffIn(
  content: Content,
  config: StigConfig,
  flags: Opening['flags'],
  base: string,
): Promise<string | undefined> {
  if (!flags.content && !flags.profile && !flags.tailoring) return undefined;
  const nameOf = ({ benchmark, profile, tailoring }: Content): string =>
    [benchmark.id, profile.id, ...(tailoring ? [sha256(tailoring)] : [])].join(' ');
  const usual = await contentFor(config, {}, base).then(nameOf, () => undefined);
  return nameOf(content) === usual ? undefined : nameOf(content);
}

export function decisionsFor(config: StigConfig, { rules, tailoring }: Content): Decisions {
  return new Decisions(config, rules, (id) => tailoring?.includes(id) ?? false);
}

/** The five interfaces, and the parts behind them that the skill's own commands use. */
export interface Wiring {
  workspace: Workspace;
  config: StigConfig;
  content: Content;
  guest: SshGuest;
  /** Absent where nothing may be rewound. */
  machine?: Virsh;
  catalogue: Catalogue;
  decisions: Decisions;
  redactor: Redactor;
  grader: Grader;
  scanner: Scanner;
  inventory: Inventory;
  tracker: Tracker;
}

export async function openWorkspace(opening: Opening): Promise<Workspace> {
  return (await wire(opening)).workspace;
}

export async function wire(opening: Opening): Promise<Wiring> {
  const { configFile, flags, blobs, mode, notes = unjournalledNotes(), targetNotes } = opening;
  const base = dirname(configFile);
  const config = parseConfig(stigConfig, opening.config ?? {}, configFile, 'stig');
  checkSite(config.site, configFile);
  const manual =
    config.content.manual === undefined ? undefined : await readManual(resolve(base, config.content.manual));
  const manualValues = manual && new ManualValues(manual);
  const content = await contentFor(config, flags, base, manualValues);
  const coverage = manual && new Coverage(manual, content.rules, content.leftOut());
  const oneOff = await oneOffIn(content, config, flags, base);
  const clone = mode === 'rehearsal' ? await cloneFor(config, base) : undefined;
  const { ssh, vm } = clone ?? config;
  const guest = new SshGuest(ssh, base);
  // It is only asked who depends on it.
  const server = clone && new SshGuest(config.ssh, base);
  if (clone?.repositories) guest.onConnect = lendRepositories(clone.repositories);
  const machine = vm && mode !== 'in service' ? new Virsh(vm, base) : undefined;
  // Any other server may come to hold new data at any moment, so it must be able to heal without its snapshots.
  const disposable = machine !== undefined && (clone !== undefined || vm?.disposable === true);
  const log = new UndoLog(notes, blobs);
  const redactor = new Redactor(guest.secrets());

  const operatorFixes = fixesIn(resolve(base, config.fixes), content.rules, redactor);
  const idsOf = (name: string): string[] => {
    const own = coverage?.ownItems.find(({ aliases }) =>
      aliases.some((alias) => alias.toLowerCase() === name.trim().toLowerCase()),
    );
    return own ? [own.id] : requireRule(content.rules, name).map((rule) => rule.id);
  };
  if (flags.fix) {
    const ids = idsOf(flags.fix.item);
    if (!content.rules.some(({ id, checks }) => ids.includes(id) && checks.length > 0)) {
      throw new Refusal(
        `No scanner checks ${flags.fix.item}, so no fix for it could be proven, and yours was not run.`,
        'Make the change yourself, run `scan` for fresh evidence, and give its status with `answer`.',
      );
    }
    for (const id of ids) operatorFixes.set(id, operatorFix(flags.fix.file, redactor));
  }
  const decisions = decisionsFor(config, content);
  const catalogue = new Catalogue(content, (rule) => decisions.exception(rule)?.words ?? []);
  const images = new Images(blobs, redactor);
  const inventory = new Inventory(guest, images);
  const timer = new Timer({ guest, log, config, inventory, images });
  const rereading = new Rereading(guest, disposable || clone !== undefined);
  const tracker = new Tracker(guest, inventory, new Describer(images, blobs, redactor), rereading);
  const repository = new Repository(guest, notes);
  const abilities = new Abilities();
  let system = 'Linux';
  const planner = new Planner({
    guest,
    site: config.site,
    hide: redactor.text,
    siteValues: (rule) => decisions.siteFor(rule),
    system: () => system,
  });
  const parts = {
    config,
    content,
    guest,
    server,
    machine,
    disposable,
    log,
    timer,
    redactor,
    abilities,
    lacks: new Lacks(),
    catalogue,
    decisions,
    images,
    inventory,
    tracker,
    repository,
    cures: new Cures(notes, redactor),
    applicability: new Applicability(content, coverage),
    manualValues,
    siteWrites: new SiteWrites({ site: config.site, images, log, notes, targetNotes }),
    planner,
    blobs,
  };
  if (opening.notes) migrate(opening.folder, { ...parts, notes });

  const scanner = new Scanner(guest, content, config.scan_seconds);
  const secondScanner = content.second && new Scanner(guest, content.second, config.scan_seconds);
  const grader = new Grader({ ...parts, scanner, secondScanner });
  const complaints = new Complaints({ ...parts, notes });
  const health = new Health({ ...parts, complaints, rereading });
  const queue = new StigQueue({ ...parts, grader, operatorFixes });
  tracker.listeners.push(grader, health, planner, queue, parts.siteWrites, complaints, rereading);
  tracker.brackets.push(complaints, ...(disposable ? [log] : [timer, log]));
  const [checkpoints, revert] = [checkpointsOf(parts), new StigRevert(parts)];
  const renew = async (signal: AbortSignal): Promise<void> => {
    guest.disconnect();
    await clone?.remove();
    await clone?.start(guest, config.reboot_seconds, signal);
  };
  const goingBack = new GoingBack({ ...parts, revert, renew, snapshots: machine && checkpoints.checkpoint });
  const days = clone && new Days({ ...parts, grader, complaints, goingBack });
  const evaluator = new StigEvaluator({ ...parts, grader, health, coverage, complaints, days });

  const workspace: Workspace = {
    lockKey: lockKey({ ssh, vm }),
    inService: !machine && !clone,
    rewinds: machine !== undefined,
    queue,
    executor: new StigExecutor({ ...parts, grader, fixSeconds: config.fix_seconds }),
    evaluator,
    ...checkpoints,
    revert,
    async connect({ writes }, signal) {
      await clone?.start(guest, config.reboot_seconds, signal);
      const subject = await preflight(parts, writes, signal);
      await parts.lacks.learn(guest, signal);
      if (writes) await days?.learn(signal);
      if (writes && !disposable) await timer.install(signal);
      await evaluator.boot(signal);
      // A setting that an earlier process wrote may still wait for a reboot.
      grader.notice(log.unbooted().flatMap(resourcesOf));
      system = `${subject.facts.system}, ${subject.facts['package manager']}`;
      if (coverage) subject.facts.severities = coverage.title;
      subject.oneOff = oneOff;
      return clone ? { ...subject, label: `a clone of ${subject.label}` } : subject;
    },
    resolve: idsOf,
    async close() {
      await timer.remove();
      guest.disconnect();
      server?.disconnect();
      machine?.close();
      await clone?.remove();
    },
  };
  return { ...parts, grader, scanner, workspace: withoutSecrets(workspace, redactor) };
}
