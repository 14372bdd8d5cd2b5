import { expect, it } from 'vitest';
import { fitOnCard, spillOf } from '../../../appliance/model/llama/fit.js';

const MIB = 2 ** 20;
/** Gemma 4 31B: its weights and buffers, and a sequence of 8,192 tokens. */
const gemma =
  (sequenceMib = 1840) =>
  async (layers, sequences) =>
    ((18_170 + sequences * sequenceMib) * MIB * layers) / 61;
const fit = (freeMib, need = gemma(), wanted?) => fitOnCard(freeMib * MIB, 61, need, wanted);

it.each([
  [21_000, 1],
  [22_500, 2],
  [24_100, 2],
  [32_000, 7],
  [80_000, 8],
])('puts all layers on a card with %d MiB free, and %d sequences', async (free, sequences) => {
  const fitted = await fit(free);
  expect(fitted).toMatchObject({ layers: 61, sequences });
  expect(spillOf(fitted, 61, 17e9)).toBeUndefined();
});

it('holds more sequences with a smaller cache, and no more than the config wants', async () => {
  expect((await fit(24_100, gemma(980))).sequences).toBe(5);
  expect((await fit(24_100, gemma(980), 3)).sequences).toBe(3);
});

it.each([
  [20_400, 1, false],
  [15_900, 15, true],
  [100, 61, true],
])('tells a card with %d MiB free what it needs, and that %d layers are on the CPU', async (free, spilt, tooSlow) => {
  expect(spillOf(await fit(free), 61, 17e9)).toEqual({
    reason: expect.stringMatching(
      `^${spilt} of the model's 61 .*needs 20,522 MiB.* has ${free.toLocaleString('en')} MiB`,
    ),
    cure: expect.stringContaining(`Free ${(20_522 - free).toLocaleString('en')} MiB`),
    tooSlow,
  });
});
