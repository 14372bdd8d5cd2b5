/** The shipped CUDA libraries and the real loader, with a stand-in for the driver and for NVIDIA's libraries. */
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LIBRARIES, chooseCuda, environmentFor } from '../../../appliance/model/llama/cuda/choose.js';
import { pathOf, surveyCuda } from '../../../appliance/model/llama/cuda/survey.js';
import { openModel } from '../../../appliance/model/open.js';
import { packagePath } from '../../../appliance/support/assets.js';
import { never, scratch } from '../../appliance/model/fixtures.js';
import { file } from './back-end-suite.js';

const FATBIN = Buffer.from('50ed55ba01001000', 'hex');
/** The first driver that reads each version of PTX. */
const DRIVER_FOR_PTX = { '8.4': 550, '9.1': 590 };

function imagesIn(path) {
  const bytes = readFileSync(path);
  const images = [];
  for (let start = bytes.indexOf(FATBIN); start >= 0; start = bytes.indexOf(FATBIN, start + 1)) {
    const end = start + 16 + Number(bytes.readBigUInt64LE(start + 8));
    for (let at = start + 16; at < end; at += bytes.readUInt32LE(at + 4) + Number(bytes.readBigUInt64LE(at + 8))) {
      const version = `${bytes.readUInt16LE(at + 26)}.${bytes.readUInt16LE(at + 24)}`;
      images.push({ ptx: bytes.readUInt16LE(at) === 1, version, capability: bytes.readUInt32LE(at + 28) });
    }
  }
  return images;
}

function withH100(driver, runtimes) {
  const folder = scratch();
  const needed = runtimes.flatMap((cuda) => [`libcudart.so.${cuda}`, `libcublas.so.${cuda}`]);
  for (const name of ['libcuda.so.1', ...needed])
    copyFileSync('/usr/lib/x86_64-linux-gnu/libz.so.1', join(folder, name));
  const smi = `#!/bin/sh\ncase $1 in *compute_cap) echo 9.0 ;; *) echo "0, GPU-1, ${driver}, NVIDIA H100" ;; esac\n`;
  writeFileSync(join(folder, 'nvidia-smi'), smi, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  vi.stubEnv('LD_LIBRARY_PATH', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe.skipIf(!LIBRARIES.every(pathOf) || spawnSync('nvidia-smi').status === 0)('on x64 without a card', () => {
  it.each(LIBRARIES)('the table says what the CUDA $cuda library holds', (library) => {
    const images = imagesIn(pathOf(library));
    const of = (ptx, field) => [...new Set(images.flatMap((image) => (image.ptx === ptx ? image[field] : [])))];
    expect(of(false, 'capability').sort((a, b) => a - b)).toEqual(library.compiledFor);
    expect(Math.min(...of(true, 'capability'))).toBe(library.oldestCard);
    expect(of(true, 'version').map((version) => DRIVER_FOR_PTX[version])).toEqual([library.driver.ptx]);
  });

  it('the loader takes only the CUDA 12 library where that was chosen', async () => {
    withH100('580.65.06', [12, 13]);
    const env = { ...process.env, ...environmentFor(chooseCuda(await surveyCuda(never))) };
    expect(LIBRARIES.map((library) => spawnSync('ldd', [pathOf(library)], { env }).status)).toEqual([1, 0]);
  });

  it('the installer fails on a driver that is too old', () => {
    withH100('580.65.06', [13]);
    const { stdout } = spawnSync(process.execPath, [packagePath('dist/appliance/model/llama/cuda/report.js')]);
    expect(String(stdout)).toMatch(/^fail\nNVIDIA driver 580.65.06 is too old.*H100\.\nInstall NVIDIA driver 590 /);
  });

  it('a load refuses such a driver, or says so where it may use the CPU', async () => {
    withH100('580.65.06', [13]);
    const cure = expect.stringContaining('NVIDIA driver 590 or later');
    await expect(openModel({ file, gpu: 'cuda' }, '.').info(never)).rejects.toMatchObject({ cure });
    const model = openModel({ file, context_tokens: 512 }, '.');
    onTestFinished(() => model.close());
    expect(await model.info(never)).toMatchObject({ device: expect.stringMatching(/^CPU/), warning: { cure } });
  });
});
