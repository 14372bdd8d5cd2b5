import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { sha256 } from '../../appliance/support/digest.js';
import type { Blobs, Change, Workspace } from '../../appliance/skill.js';

export interface Specimen {
  /** Not yet connected. The suite closes it, and leaves the target as it found it. */
  workspace: Workspace;
  /** The id of an item that fails now, and that `fix` mends by changing files only, with no restart. */
  item: string;
  /** Called after the item's brief. By default, the item's operator or upstream fix. */
  fix?: () => Promise<Change>;
}

export function memoryBlobs(): Blobs {
  const stored = new Map<string, Buffer>();
  return {
    put(data) {
      stored.set(sha256(data), Buffer.from(data));
      return sha256(data);
    },
    get: (digest) => stored.get(digest)!,
  };
}

/** What the harness relies on in any skill. The tests share one target, and each builds on the one before. */
export function skillContract(name: string, open: () => Promise<Specimen>): void {
  const signal = new AbortController().signal;
  const [before, after] = ['stigwright-contract-before', 'stigwright-contract-after'];

  describe(`${name} keeps the contract of a skill`, () => {
    let specimen: Specimen;
    let workspace: Workspace;
    let item: string;
    let change: Change;

    const verdict = async (touched: string[] = []) =>
      (await workspace.evaluator.grade([item], touched, signal)).grades.find((grade) => grade.item === item)?.verdict;
    const apply = async () => (await workspace.executor.apply([{ item, change }], signal))[0];

    beforeAll(async () => {
      specimen = await open();
      ({ workspace, item } = specimen);
    });
    afterAll(async () => {
      const left = (await workspace.checkpoint.list(signal)).filter((saved) => [before, after].includes(saved));
      if (left.includes(before)) await workspace.revert.restore(before, signal);
      for (const saved of left) await workspace.checkpoint.drop(saved, signal);
      await workspace.close();
    });

    it('lists checkpoints before it has connected', async () => {
      expect(await workspace.checkpoint.list(signal)).not.toContain(before);
    });

    it('names its target', async () => {
      const subject = await workspace.connect({ writes: true }, signal);
      for (const text of [subject.label, subject.environment, workspace.lockKey]) expect(text).toMatch(/\S/);
    });

    it('grades each item once in a survey, and says why one fails', async () => {
      const { items, grades } = await workspace.evaluator.survey(signal);
      const ids = items.map(({ id }) => id).sort();
      expect(new Set(ids).size).toBe(ids.length);
      expect(grades.map((grade) => grade.item).sort()).toEqual(ids);
      const grade = grades.find((each) => each.item === item)!;
      expect(grade.verdict).toBe('fail');
      expect(grade.unmet).not.toEqual([]);
    });

    it('briefs the Worker, and refuses a plan that makes no sense', async () => {
      expect(await workspace.queue.obstacle(item, signal)).toBeUndefined();
      const brief = await workspace.queue.brief(item, signal);
      for (const text of [brief.system, brief.task]) expect(text).toMatch(/\S/);
      expect(await workspace.queue.review(item, { nonsense: 1 }, signal, brief)).toMatchObject({ refused: 'invalid' });
      const { operator, upstream } = await workspace.queue.fixes(item, signal);
      // A change is journalled, so it must work after a trip through JSON.
      change = JSON.parse(JSON.stringify((await specimen.fix?.()) ?? operator ?? upstream));
      expect(change.text).toMatch(/\S/);
    });

    it('answers a bad inspection in words', async () => {
      expect(await workspace.executor.inspect({ nonsense: 1 }, signal)).toMatch(/\S/);
    });

    it('applies a fix, reports what it touched, stays healthy, and undoes it', async () => {
      await workspace.checkpoint.save(before, signal);
      const applied = await apply();
      expect(applied.status).toBe('ok');
      expect(applied.effects).not.toEqual([]);
      expect(applied.resources).toEqual(expect.arrayContaining(applied.effects.map(({ resource }) => resource)));
      expect(await verdict(applied.resources)).toBe('pass');
      const checks = await workspace.evaluator.health(signal);
      expect(checks.filter(({ status }) => status === 'failed' || status === 'critical')).toEqual([]);

      expect(await workspace.revert.undo([applied], signal)).toBe(true);
      expect(await verdict(applied.resources)).toBe('fail');
    });

    it('takes a committed fix back, and restores either checkpoint', async () => {
      const applied = await apply();
      await workspace.checkpoint.save(after, signal);
      expect(await workspace.checkpoint.list(signal)).toEqual(expect.arrayContaining([before, after]));
      expect(await workspace.revert.takeBack(applied, signal)).toMatchObject({ applied: { status: 'ok' } });
      expect(await verdict(applied.resources)).toBe('fail');

      await workspace.revert.restore(after, signal);
      expect(await verdict()).toBe('pass');
      await workspace.revert.restore(before, signal);
      expect(await verdict()).toBe('fail');
    });

    it('drops a checkpoint, and does not mind dropping it twice', async () => {
      await workspace.checkpoint.drop(after, signal);
      await workspace.checkpoint.drop(after, signal);
      expect(await workspace.checkpoint.list(signal)).not.toContain(after);
    });

    it('does not survey once it is told to stop', async () => {
      await expect(workspace.evaluator.survey(AbortSignal.abort())).rejects.toThrow();
    });
  });
}
