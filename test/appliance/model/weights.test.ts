import { existsSync, readFileSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { sha256 } from '../../../appliance/support/digest.js';
import { Refusal } from '../../../appliance/errors.js';
import { modelConfig } from '../../../appliance/model/config.js';
import { checkModelFile, openModel } from '../../../appliance/model/open.js';
import { findWeights } from '../../../appliance/model/weights/find.js';
import { ggufFlaw } from '../../../appliance/model/weights/gguf.js';
import { knownModel, modelsFolder } from '../../../appliance/model/weights/manifest.js';
import { pull } from '../../../appliance/model/weights/pull.js';
import { never, scratch, serve } from './fixtures.js';
import { smallGguf } from './gguf.js';

const whole = smallGguf();

function folderWith(files) {
  const folder = scratch();
  for (const [name, data] of Object.entries(files)) writeFileSync(join(folder, name), data);
  return folder;
}

describe('a model file', () => {
  it('is accepted when whole, and named by its digest', async () => {
    const found = await findWeights({ file: 'my model.gguf' }, folderWith({ 'my model.gguf': whole }));
    expect(found).toMatchObject({ name: 'my model', digest: sha256(whole) });
  });

  it('is refused wherever it is cut off', async () => {
    const path = join(scratch(), 'cut.gguf');
    for (let length = 4; length < whole.length; length++) {
      writeFileSync(path, whole.subarray(0, length));
      expect(await ggufFlaw(path), `at ${length}`).toContain('cut off');
    }
  });

  it.each([
    ['is empty', ''],
    ['is a Git LFS pointer', 'version https://git-lfs.github.com/spec/v1\noid sha256:0'],
    ['is a web page', '\n<!DOCTYPE html><title>Sign in</title>'],
    ['is in safetensors format', '\x08\0\0\0\0\0\0\0{"a":{}}'],
    ['is not a GGUF file', 'PK\x03\x04'],
    ['is GGUF version 1', 'GGUF\x01\0\0\0'],
    ['has a damaged header', Buffer.concat([whole.subarray(0, 8), Buffer.alloc(99, 255)])],
  ])('that %s is refused as such', async (words, data) => {
    const refused = checkModelFile({ file: 'm.gguf' }, folderWith({ 'm.gguf': data }));
    await expect(refused).rejects.toBeInstanceOf(Refusal);
    await expect(refused).rejects.toThrow(words);
  });

  it('in parts is refused when one is missing', async () => {
    const folder = folderWith({ 'm-00001-of-00002.gguf': whole });
    await expect(checkModelFile({ file: 'm-00001-of-00002.gguf' }, folder)).rejects.toThrow('00002.gguf is missing');
  });

  it('is hashed once, and again when it changes', async () => {
    const folder = folderWith({ 'm.gguf': whole });
    const digest = async () => (await findWeights({ file: 'm.gguf' }, folder)).digest;
    const replace = (data, time) => {
      writeFileSync(join(folder, 'm.gguf'), data);
      utimesSync(join(folder, 'm.gguf'), time, time);
    };
    replace(whole, 1000);
    await digest();
    replace(smallGguf(2), 1000);
    expect(await digest()).toBe(sha256(whole));
    replace(smallGguf(2), 2000);
    expect(await digest()).toBe(sha256(smallGguf(2)));
  });

  it('that is not there is refused on first use, with the command that gets it', async () => {
    const model = openModel({ folder: 'weights' }, scratch());
    await expect(model.info(never)).rejects.toThrow(/is missing[^]*model pull gemma-4-31b/);
  });

  it('of a known model is refused when it is short', async () => {
    const folder = folderWith({ [knownModel(undefined).file]: whole });
    await expect(checkModelFile({ folder: '.' }, folder)).rejects.toThrow(`has ${whole.length} of 17651001568 bytes`);
  });
});

describe('the settings', () => {
  it('choose the folder by config, then environment, then beside the config', () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('STIGWRIGHT_MODELS', '/shared');
    expect(modelsFolder({ folder: 'own' }, '/site')).toBe('/site/own');
    expect(modelsFolder({}, '/site')).toBe('/shared');
    vi.stubEnv('STIGWRIGHT_MODELS', '');
    expect(modelsFolder({}, '/site')).toBe('/site/models');
  });

  it('list the known names for an unknown one', () => {
    expect(() => knownModel('gemma')).toThrow('gemma-4-31b or smollm2-1.7b-instruct');
  });

  it.each([
    { treads: 2 },
    { threads: 0 },
    { endpoint: 'localhost:8000' },
    { endpoint: 'not an address' },
    { endpoint: 'http://me:secret@localhost' },
    { endpoint: 'http://localhost', file: 'm.gguf' },
    { api_key_file: 'key' },
  ])('reject %j', (config) => expect(modelConfig.safeParse(config).success).toBe(false));
});

describe('a pull', () => {
  const model = { name: 'm', repo: 'a/b', revision: 'r', file: 'm.gguf', bytes: whole.length, sha256: sha256(whole) };
  const quiet = { step() {}, bytes() {} };

  /** Serves `data` by ranges, and hangs up after `most` bytes of each answer. */
  async function hub(data, { most = Infinity, ranges = true } = {}) {
    const asked = [];
    const address = await serve((request, response) => {
      const from = Number(/\d+/.exec(request.headers.range ?? '0'));
      asked.push(`${request.url} ${from}`);
      const rest = data.subarray(ranges ? from : 0);
      response.writeHead(ranges && from > 0 ? 206 : 200, { 'content-length': rest.length });
      if (rest.length <= most) return response.end(rest);
      response.write(rest.subarray(0, most), () => setTimeout(() => response.destroy(), 100));
    });
    return { address, asked };
  }

  it('goes on from the part that an earlier one left, and reports its progress', async () => {
    const folder = folderWith({ 'm.gguf.part': whole.subarray(0, 100) });
    const { address, asked } = await hub(whole);
    const bytes = vi.fn();
    expect(readFileSync(await pull(model, folder, address, { ...quiet, bytes }))).toEqual(whole);
    expect(asked).toEqual(['/a/b/resolve/r/m.gguf 100']);
    expect(bytes).toHaveBeenLastCalledWith(model, whole.length);
  });

  it('takes a broken connection up again', async () => {
    const { address, asked } = await hub(whole, { most: 200 });
    expect(readFileSync(await pull(model, scratch(), address, quiet))).toEqual(whole);
    expect(asked.at(-1)).toMatch(/ 200$/);
  });

  it('starts over where the server knows no ranges', async () => {
    const folder = folderWith({ 'm.gguf.part': whole.subarray(0, 100) });
    const { address } = await hub(whole, { ranges: false });
    expect(readFileSync(await pull(model, folder, address, quiet))).toEqual(whole);
  });

  it('keeps nothing that has the wrong digest', async () => {
    const folder = scratch();
    const { address } = await hub(smallGguf(2));
    await expect(pull(model, folder, address, quiet)).rejects.toThrow('does not have the SHA-256');
    expect(readdirSync(folder)).toEqual([]);
  });

  it('keeps its part when the server fails', async () => {
    const folder = folderWith({ 'm.gguf.part': whole.subarray(0, 100) });
    const address = await serve((_, response) => response.writeHead(403).end());
    await expect(pull(model, folder, address, quiet)).rejects.toThrow(/HTTP 403[^]*from byte 100/);
    expect(existsSync(join(folder, 'm.gguf.part'))).toBe(true);
  });

  it('accepts a file carried in by hand without connecting, and replaces a damaged one', async () => {
    const { address, asked } = await hub(whole);
    await pull(model, folderWith({ 'm.gguf': whole }), address, quiet);
    expect(asked).toEqual([]);
    expect(readFileSync(await pull(model, folderWith({ 'm.gguf': smallGguf(2) }), address, quiet))).toEqual(whole);
  });
});
