/** Carries Debian packages into a lab guest, which has no network. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Refusal, note } from '../../../../appliance/sdk.js';
import { archiveOf } from '../../host/ssh/archive.js';
import { clip, outputOf, script } from '../../host/ssh/scripts.js';
import type { Command, Guest } from '../../host/ssh/types.js';
import type { LabGuest } from '../guest.js';
import { LAB_FOLDER, NEVER, recipe, runProgram } from '../host.js';
import { KINDS, OWN_IMAGE } from '../kinds.js';

async function must(guest: Guest, command: Omit<Command, 'seconds'>): Promise<Buffer> {
  const outcome = await guest.run({ ...command, seconds: 3600, maxBytes: 2 ** 24 }, NEVER);
  if (outcome.code === 0) return outcome.stdout;
  throw new Refusal(
    `The guest could not install the packages: ${clip(outputOf(outcome), 2000)}`,
    'Mend that, or run `lab reset`.',
  );
}

/** The packages and what they need, by file name, for a system whose dpkg status is `status`. */
async function download(
  suite: string,
  packages: string[],
  status: Buffer,
  read: (file: string) => Buffer,
): Promise<[string, Buffer][]> {
  const folder = mkdtempSync(join(tmpdir(), 'stigwright-packages-'));
  try {
    writeFileSync(join(folder, 'status'), status);
    const args = [recipe('install/download.sh'), join(LAB_FOLDER, 'packages', suite), folder, suite, ...packages];
    await runProgram(`download ${packages.join(', ')} from Debian`, 'bash', args);
    const files = readdirSync(folder).filter((name) => name.endsWith('.deb'));
    return files.map((name) => [name, read(join(folder, name))]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const filesOf = (file: string): Buffer => execFileSync('dpkg-deb', ['--fsys-tarfile', file], { maxBuffer: 2 ** 31 });

export async function installPackages(lab: LabGuest, packages: string[]): Promise<void> {
  const bad = packages.find((name) => !/^[a-z\d][a-z\d+.-]*[a-z\d+]$/i.test(name));
  if (bad !== undefined) throw new Refusal(`"${bad}" cannot name a package.`, 'Give names such as nginx.');
  await lab.whenUp(async (guest) => {
    if (lab.kind === OWN_IMAGE) {
      // Such a guest may be any system, and reaches its own repositories.
      const platform = script(import.meta.url, '../../host/platform/platform.sh');
      return void (await must(guest, { script: `${platform}install_packages "$@"`, args: packages }));
    }
    const { image, suite = '' } = KINDS[lab.kind] ?? {};
    const hasDpkg = image !== 'rhel-shaped';
    const files = hasDpkg
      ? await download(suite, packages, await must(guest, { script: 'cat /var/lib/dpkg/status' }), readFileSync)
      : await download(suite, packages, readFileSync(join(lab.base, 'dpkg-status')), filesOf);
    if (files.length === 0) return;
    await must(guest, {
      script: script(import.meta.url, 'unpack.sh'),
      input: await archiveOf(Object.fromEntries(files)),
    });
    if (!hasDpkg) note("This guest has no dpkg, so the packages' files were unpacked and their scripts were not run.");
  });
}
