import { duration } from '../../support/words.js';
import { type Clock, HOUR } from '../../support/clock.js';
import { iso } from '../../fleet/missed.js';
import type { Alarm } from './watch.js';

/** Notices a clock that is set to another time, which moves every window, and may use a night's run up by day. */
export class ClockWatch {
  private offset: number;

  constructor(private readonly clock: Pick<Clock, 'offset'>) {
    this.offset = clock.offset?.() ?? 0;
  }

  alarms(now: number): Alarm[] {
    const step = (this.clock.offset?.() ?? 0) - this.offset;
    this.offset += step;
    if (Math.abs(step) < HOUR) return [];
    const text = `The appliance's clock has jumped ${step > 0 ? 'forward' : 'back'} by ${duration(Math.abs(step))}, to ${iso(now)}. Runs go on by the new time.`;
    return [{ key: `clock ${now}`, kind: 'clock', target: '', text }];
  }
}
