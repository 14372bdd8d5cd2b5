import { expect, it } from 'vitest';
import { refuseUnfit } from '../../bench/bench.js';
import { bySnapshots } from '../../bench/rewind.js';
import { Rig } from '../../bench/rig.js';
import { parseXml } from '../../skills/stig/xml/parse.js';

const signal = new AbortController().signal;
const [OWN, OTHER] = ['stigwright-bench-0123abcd', 'stigwright-bench-4567cdef'];

function rigOn(snapshots: string[]) {
  const done = [];
  const workspace = {
    lockKey: `rig ${process.pid}`,
    connect: async () => {},
    checkpoint: { list: async () => snapshots, save: async (name) => done.push(`save ${name}`) },
    revert: { restore: async (name) => done.push(`restore ${name}`) },
  };
  const machine = { definition: async () => parseXml('<domain><name>web01</name></domain>', 'The domain') };
  return { rig: new Rig({ workspace, machine, config: { vm: { domain: 'web01' } } }, signal), done };
}

it.each([
  [['pristine'], `save ${OWN}`],
  [['pristine', OWN], `restore ${OWN}`],
])('with the snapshots %j, begins with "%s"', async (snapshots, expected) => {
  const { rig, done } = rigOn(snapshots);
  await bySnapshots(rig, OWN).begin();
  expect(done).toEqual([expected]);
});

it("leaves a guest alone that has another benchmark's snapshot", async () => {
  const { rig, done } = rigOn([OTHER]);
  await expect(bySnapshots(rig, OWN).begin()).rejects.toThrow(OTHER);
  expect(done).toEqual([]);
});

it('refuses a guest that is not the lab, unless it is called disposable', async () => {
  const target = { readState: async () => ({}) };
  await expect(refuseUnfit(target, rigOn([]).rig, {})).rejects.toThrow('web01 is not a lab guest');
  await expect(refuseUnfit(target, rigOn([]).rig, { disposable: true })).resolves.toBeUndefined();
});

it("refuses a server that has no snapshots and is not the lab's container, even if it is called disposable", async () => {
  const rig = new Rig({ config: { ssh: { host: 'web01.example', port: 22 } } }, signal);
  await expect(refuseUnfit({}, rig, { disposable: true })).rejects.toThrow('needs snapshots');
});
