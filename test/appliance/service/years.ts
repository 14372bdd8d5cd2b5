/**
 * The real scheduler, loop, journal and watchdog on simulated targets, night after night, under a simulated clock. The
 * appliance is switched off, its service and its runs are killed, its disk fills and its clock is set wrong.
 */
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { vi } from 'vitest';
import { Chain } from '../../../appliance/journal/chain.js';
import { Journal } from '../../../appliance/journal/store.js';
import { run } from '../../../appliance/loop/run.js';
import { signMissed } from '../../../appliance/fleet/missed.js';
import { scheduleConfig } from '../../../appliance/support/schedule.js';
import { ClockWatch } from '../../../appliance/service/watchdog/clock.js';
import { Watch } from '../../../appliance/service/watchdog/watch.js';
import { Station } from '../../../appliance/web/station.js';
import { World, fixable, seeded } from '../loop/world.js';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const alerts = { stale_seconds: 300, late_seconds: 900 };
const schedule = scheduleConfig.parse({ at: '22:00', until: '06:00' });
/** The hours after 22:00 at which the service and the watchdog get a turn. */
const TURNS = [0, 0.5, 4, 9, 14];
const CLOCK_STEPS = [-700 * DAY, -3 * DAY, -30 * HOUR, -20 * HOUR, -5 * HOUR, 3 * HOUR, 11 * HOUR, 2 * DAY, 900 * DAY];
/** Higher than any process id. */
const NOBODY = 2 ** 30;

class Target {
  world = new World(fixable(2));
  /** By night. */
  served = new Set();
  alarmed = new Set();
  standing = new Set();

  constructor(index, years) {
    this.random = seeded(years.seed + 1 + index);
    Object.assign(this, { name: `t${index}`, years, folder: join(this.world.folder, 'target') });
    this.home = join(this.folder, 'sim');
    mkdirSync(this.folder);
  }

  /** As new processes would be. */
  restart(watchdogToo) {
    const { name, home, folder } = this;
    const [answers, lateMs] = [join(folder, 'none'), alerts.late_seconds * 1000];
    const runner = { has: () => false, start: (_, { options }) => (this.going = this.run(options)) };
    this.station?.close();
    this.station = new Station(
      { id: name, target: name, home, answers, schedule, lateMs, staleMs: 300_000 },
      runner,
      () => {},
    );
    if (!watchdogToo) return;
    this.watch = new Watch({ name, schedule }, folder, { alerts, answers });
    this.clockWatch = new ClockWatch({ offset: () => this.years.offset });
  }

  /** What the process of a run does, and what the service hears of its end. */
  async run(options) {
    const { world, years, home } = this;
    let fuse = this.random() < 0.03 ? 1 + Math.floor(this.random() * 25) : Infinity;
    world.now = Date.now();
    world.unwell = this.random() < 0.01;
    if (this.random() < 0.05) delete world.target.values.item0;
    world.fault = () => assert.ok(--fuse > 0, 'killed');
    let journal;
    try {
      journal = new Journal(home, { clock: world.clock });
      const update = journal.update.bind(journal);
      journal.update = (decide) => (world.fault(), update(decide));
      signMissed(journal, schedule, alerts.late_seconds * 1000, world.now);
      const { outcome } = await run({ ...world.parts(), journal }, options, new AbortController().signal);
      if (outcome === 'complete') this.served.add(years.night);
    } catch (error) {
      if (fuse > 0) return error.message;
      years.faults.kills++;
      writeFileSync(
        join(home, 'heartbeat.json'),
        JSON.stringify({ version: 1, at: world.now, pid: NOBODY, everyMs: 10_000 }),
      );
      return 'It was killed';
    } finally {
      journal?.close();
    }
  }

  /** Ten minutes after the service's turn, when a killed run's heartbeat is stale. Only a new alarm is sent. */
  look() {
    const now = Date.now() + HOUR / 6;
    const keys = [this.watch, this.clockWatch].flatMap((watch) => watch.alarms(now)).map(({ key }) => key);
    if (keys.some((key) => !this.standing.has(key))) this.alarmed.add(this.years.night);
    this.standing = new Set(keys);
  }
}

/** Returns how many nights were served, how many were not and had an alarm, and how often each fault struck. */
export async function simulateYears(seed, targetCount, nightCount, sabotage = () => {}) {
  // The appliance's faults have a stream of their own, so that one target is enough to see a night again.
  const random = seeded(seed);
  const years = { seed, night: 0, offset: 0, faults: { kills: 0, off: 0, service: 0, full: 0, clock: 0 } };
  const targets = Array.from({ length: targetCount }, (_, index) => new Target(index, years));
  /** For each fault, the turns that it still lasts. */
  const left = { off: 0, service: 0, full: 0, clock: 0 };
  const watched = new Set();
  const { append } = Chain.prototype;
  Chain.prototype.append = function (...args) {
    assert.ok(left.full <= 0, 'database or disk is full');
    append.apply(this, args);
  };
  vi.useFakeTimers({ toFake: ['Date'] });
  try {
    for (const target of targets) target.restart(true);
    for (; years.night < nightCount; years.night++) {
      // What only weak references hold is not collected until the event loop turns.
      await setImmediate();
      for (const hours of TURNS) {
        // The first night and the last few are calm, so that every target has a history and every fault an end.
        const stormy = years.night > 0 && years.night < nightCount - 6;
        const over = Object.keys(left).filter((fault) => --left[fault] === 0);
        if (over.includes('clock')) years.offset = 0;
        for (const fault of Object.keys(left)) {
          if (left[fault] > 0 || !stormy || random() > 0.008) continue;
          left[fault] = 1 + Math.floor(random() * 18);
          years.faults[fault]++;
          if (fault === 'clock') years.offset = CLOCK_STEPS[Math.floor(random() * CLOCK_STEPS.length)];
        }
        vi.setSystemTime(new Date(2030, 0, 1 + years.night, 22).getTime() + hours * HOUR + years.offset);
        if (over.includes('off') || over.includes('service'))
          for (const target of targets) target.restart(over.includes('off'));
        if (left.off > 0) continue;
        // A run cannot be called missed before its window has closed, and a wrong clock may move that to the next day.
        if (years.offset === 0 ? hours > 8 : hours === TURNS.at(-1)) watched.add(years.night);
        for (const target of targets) {
          sabotage(target);
          if (left.service <= 0) target.station.tick();
          await target.going;
          target.look();
        }
      }
    }
    return { ...tally(targets, nightCount, watched), faults: years.faults };
  } finally {
    vi.useRealTimers();
    Chain.prototype.append = append;
    for (const { station, world } of targets) [station, world].forEach((part) => part.close());
  }
}

/** A night that was not served needs a new alarm before the next, or on the first day after that the appliance is on. */
function tally(targets, nightCount, watched) {
  const counts = { served: 0, alarmed: 0, silent: [] };
  for (const { name, served, alarmed } of targets) {
    for (let night = 0; night < nightCount; night++) {
      let told = night;
      while (!alarmed.has(told) && !watched.has(told)) told++;
      if (served.has(night)) counts.served++;
      else if (alarmed.has(told)) counts.alarmed++;
      else counts.silent.push(`${name}, night ${night}`);
    }
  }
  return counts;
}
