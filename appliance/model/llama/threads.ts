/**
 * llama.cpp's threads spin while they wait for each other. When another program, such as a VM, holds one of their
 * cores, all of them crawl. So the model takes only the cores that are free at the moment.
 */
import { cpus, getPriority } from 'node:os';

const SAMPLE_MS = 400;
/** A core counts as free while others use less than this share of it. */
const TOLERATED_LOAD = 0.4;

interface Sample {
  at: number;
  cores: number;
  othersMs: number;
}

function sample(): Sample {
  const cores = cpus();
  const { user, system } = process.cpuUsage();
  // Programs of lower priority give way to this one.
  const niced = getPriority() > 0;
  const busyMs = cores.reduce((sum, { times }) => sum + times.user + times.sys + (niced ? times.nice : 0), 0);
  return { at: performance.now(), cores: cores.length, othersMs: busyMs - (user + system) / 1000 };
}

export class ThreadGovernor {
  private last = sample();
  private threads = 1;

  constructor(private readonly most: number) {}

  /** How many threads the next step should use. */
  next(): number {
    if (performance.now() - this.last.at < SAMPLE_MS) return this.threads;
    const now = sample();
    const taken = (now.othersMs - this.last.othersMs) / (now.at - this.last.at);
    this.last = now;
    this.threads = Math.max(1, Math.min(this.most, Math.floor(now.cores - taken + TOLERATED_LOAD)));
    return this.threads;
  }
}
