import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Inbox } from '../../../../../skills/stig/host/ssh/inbox.js';

test('gives back the same parts however the bytes were cut into packets', async () => {
  const parts = fc.array(fc.uint8Array({ maxLength: 40 }), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(parts, fc.integer({ min: 1, max: 50 }), async (sent, packet) => {
    const stream = Buffer.concat(sent.flatMap((part) => [part, Buffer.from('<the marker>')]));
    const inbox = new Inbox();
    for (let at = 0; at < stream.length; at += packet) inbox.push(stream.subarray(at, at + packet));
    for (const part of sent) expect((await inbox.until(['<the marker>'], 40)).before).toEqual(Buffer.from(part));
  });
  await fc.assert(property, { seed: 1 });
});

test('stops waiting for a marker when the channel ends or says too much', async () => {
  const inbox = new Inbox();
  inbox.push(Buffer.alloc(100));
  expect((await inbox.until(['end'], 10)).marker).toBeUndefined();
  const waiting = inbox.until(['end'], 10);
  inbox.push(Buffer.from('en'));
  inbox.end();
  expect(await waiting).toEqual({ before: Buffer.from('en') });
});
