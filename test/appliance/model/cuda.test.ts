import { expect, it } from 'vitest';
import { LIBRARIES, chooseCuda } from '../../../appliance/model/llama/cuda/choose.js';

const machine = (driver, capabilities, runtimes) => ({
  driver,
  cards: capabilities.map((capability) => ({ name: `Card ${capability}`, capability })),
  installed: LIBRARIES.map((library) => ({
    library,
    lacks: runtimes.includes(library.cuda) ? [] : [`libcudart.so.${library.cuda}`],
  })),
});

it.each([
  ['an H100 on a new driver', '590.44.01', [90], [12, 13], 13],
  ['an H100 on a driver that cannot read the PTX of CUDA 13', '580.65.06', [90], [12, 13], 12],
  ['an RTX 4090, for which there is machine code', '580.65.06', [89], [12, 13], 13],
  ['an RTX 4090 on the machine code of its generation', '535.104', [89], [12, 13], 12],
  ['a V100, which CUDA 13 has dropped', '590.44', [70], [12, 13], 12],
  ['two cards, of which one needs PTX', '580.1', [89, 75], [12, 13], 12],
  ['a machine with only the older runtime', '590.44', [86], [12], 12],
])('chooses the library for %s', (_, driver, cards, runtimes, cuda) => {
  expect(chooseCuda(machine(driver, cards, runtimes))).toEqual({ state: 'ready', cuda, checked: true });
});

it.each([
  ['580.65.06', [90], [13], /580.65.06 is too old/, /^Install NVIDIA driver 590 or later; or CUDA 12's runtime/],
  ['535.104', [80], [12, 13], /too old/, /^Install NVIDIA driver 550 or later; or NVIDIA driver 590/],
  ['470.82', [undefined], [12], /too old/, /^Install NVIDIA driver 550 or later/],
  ['590.44', [89], [], /libraries are missing/, /libcudart.so.12.*; or .*libcudart.so.13/],
  ['590.44', [35], [12, 13], /no code for Card 35/, /newer card/],
])('says what to get for driver %s and cards %j with the runtimes %j', (driver, cards, runtimes, reason, cure) => {
  expect(chooseCuda(machine(driver, cards, runtimes))).toEqual({
    state: 'unusable',
    reason: expect.stringMatching(reason),
    cure: expect.stringMatching(cure),
  });
});

it('does not call a driver checked whose version it was not told', () => {
  expect(chooseCuda(machine(undefined, [], [13]))).toMatchObject({ state: 'ready', checked: false });
});
