import { describe, expect, it, vi } from 'vitest';
import { sha256 } from '../../../../appliance/support/digest.js';
import { appraiseRecord } from '../../../../skills/stig/undo/appraise.js';
import { loadRecord } from '../../../../skills/stig/undo/record.js';
import { StigRevert } from '../../../../skills/stig/undo/revert.js';
import { signal, tracked } from './guest.js';

const FSTAB = '/etc/fstab';
const mount = (options: string) => `//nas/share /mnt cifs ${options} 0 0\n`;
const [BEFORE, AFTER] = [mount('password=MadeUp1'), mount('password=MadeUp1,nosuid')];

async function edited(path: string, before: string, after: string) {
  const first = tracked();
  const put = vi.spyOn(first.blobs, 'put');
  first.guest.write(path, before);
  const [applied] = await first.perform([`echo >${path}`, () => first.guest.write(path, after)]);
  const stored = JSON.stringify(applied) + put.mock.calls.map(([data]) => Buffer.from(data).toString()).join();
  return { ...first, applied, stored };
}

/** What a new process does when it is told to undo the change. The guest carries out the writes. */
function takeBackLater({ guest, blobs, applied }) {
  const run = guest.run.bind(guest);
  guest.run = (command) => {
    if (!command.script.includes('put_back')) return run(command);
    const [, path, , , payload] = command.input.split('\0');
    guest.write(path.replace('file:', ''), atob(payload));
    return run({ script: '' });
  };
  return new StigRevert(tracked({ guest, blobs })).takeBack(applied, signal);
}

describe.each([
  [FSTAB, BEFORE, AFTER],
  [FSTAB, BEFORE, mount('password=MadeUp2')],
  [FSTAB, BEFORE, mount('guest')],
  ['/etc/profile.d/app.sh', 'export DB_PASSWORD=MadeUp1\n', 'export DB_PASSWORD=MadeUp1\numask 077\n'],
  ['/etc/apt/auth.conf', 'MadeUp1\n', 'MadeUp2\n'],
  ['/etc/shadow', `me:$6$MadeUp$${'x'.repeat(86)}:1:0:99999:::\n`, `me:$6$MadeUp$${'x'.repeat(86)}:1:0:60:::\n`],
])('an edit of %s from %j to %j', (path, before, after) => {
  it('stores neither the secret nor a digest to test guesses with', async () => {
    const { stored } = await edited(path, before, after);
    expect(stored).not.toContain('MadeUp');
    expect(stored).not.toContain(sha256(before));
  });

  it('is undone by a later process', async () => {
    const change = await edited(path, before, after);
    expect(await takeBackLater(change)).toMatchObject({ applied: { status: 'ok' } });
    expect(change.guest.files.get(path).text).toBe(before);
  });

  it.each(['gone', 'damaged'])("is refused, and writes nothing, once the server's copies are %s", async (fate) => {
    const change = await edited(path, before, after);
    for (const [name, { text }] of change.guest.files) {
      if (!name.startsWith('/var/lib/stigwright-undo/')) continue;
      if (fate === 'gone') change.guest.files.delete(name);
      else change.guest.write(name, text.subarray(0, -5));
    }
    expect(await takeBackLater(change)).toEqual({ blockedBy: [`file:${path}`] });
    expect(change.guest.files.get(path).text).toBe(after);
  });
});

it('shows the rest of the line, and takes it back from under a later edit', async () => {
  const change = await edited(FSTAB, BEFORE, AFTER);
  expect(change.applied.effects[0].diff).toContain(`+${mount('password=[redacted],nosuid')}`);
  change.guest.write(FSTAB, `${AFTER}tmpfs /tmp tmpfs defaults 0 0\n`);
  await takeBackLater(change);
  expect(change.guest.files.get(FSTAB).text).toBe(`${BEFORE}tmpfs /tmp tmpfs defaults 0 0\n`);
});

it('keeps a binary file on the server, since nothing can tell what it holds', async () => {
  const change = await edited('/etc/sasldb2', '\0MadeUp1', '\0MadeUp2');
  expect(change.stored).not.toContain('MadeUp');
  await takeBackLater(change);
  expect(change.guest.files.get('/etc/sasldb2').text).toBe('\0MadeUp1');
});

it('tells the board of no limit to the undo, and knows the version on a server with another password', async () => {
  const { blobs, applied } = await edited(FSTAB, BEFORE, AFTER);
  const { undoLimit, irreversible, versions } = appraiseRecord(loadRecord(blobs, applied.undo));
  expect([undoLimit, irreversible]).toEqual([undefined, undefined]);
  const { images } = tracked();
  const recorded = (text: string) => images.recordedDigest(FSTAB, images.hold(Buffer.from(text)));
  expect(versions[`file:${FSTAB}`]).toContain(recorded(mount('password=MadeUp2')));
  expect(versions[`file:${FSTAB}`]).not.toContain(recorded(mount('password=MadeUp1,ro')));
});

it('does not go on where the server cannot keep a version', async () => {
  const { guest, perform } = tracked();
  const run = guest.run.bind(guest);
  guest.run = async (command) => ({ ...(await run(command)), code: command.script.includes('incoming') ? 1 : 0 });
  guest.write(FSTAB, BEFORE);
  await expect(perform([`echo >${FSTAB}`, () => guest.write(FSTAB, AFTER)])).rejects.toThrow(
    /cannot be written to \/var\/lib/,
  );
});
