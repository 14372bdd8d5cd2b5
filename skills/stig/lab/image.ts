/** What all lab guests share, made once for this machine: the base image and the content. */
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { Refusal, note, packagePath, sha256 } from '../../../appliance/sdk.js';
import { LAB_FOLDER, recipe, runProgram } from './host.js';

const manifest = z.object({
  version: z.literal(1),
  lab: z.array(
    z.object({ title: z.string(), file: z.string(), sha256: z.string(), suite: z.string(), package: z.string() }),
  ),
});

function recipeDigest(own: string): string {
  const files = ['images/shared', own].flatMap((folder) =>
    readdirSync(recipe(folder), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name, parentPath }) => `${name}\n${readFileSync(join(parentPath, name), 'utf8')}`),
  );
  return sha256(files.sort().join(''));
}

async function buildOnce(what: string, script: string, path: string, inputs: string[] = []): Promise<string> {
  if (existsSync(path)) return path;
  note(`Building ${what}. This can take a few minutes, once for this machine.`);
  mkdirSync(LAB_FOLDER, { recursive: true, mode: 0o711 });
  // Under the lock, another `lab up` may have built it in the meantime. What the script mounts ends with it.
  const build = ['bash', '-c', '[[ -e $1 ]] || unshare --mount bash "$0" "$@"', recipe(script), path, ...inputs];
  await runProgram(`build ${what}`, 'flock', [`${path}.lock`, ...build]);
  return path;
}

/** Returns the image's folder, with its tree, its keys and its sudo password. `inputs` go to its build.sh. */
export async function ensureImage(image: string, inputs: string[] = []): Promise<string> {
  const versions = inputs.map((file) => `${file} ${statSync(file).size} ${statSync(file).mtimeMs}`);
  const base = join(LAB_FOLDER, `base-${sha256([recipeDigest(`images/${image}`), ...versions].join()).slice(0, 12)}`);
  return buildOnce("the lab's base image", `images/${image}/build.sh`, base, inputs);
}

/** A cloud image comes with one. */
export function ensureVmDisk(base: string, image: string, locked = false): Promise<string> {
  return buildOnce("the VMs' disk", `images/${image}/disk.sh`, join(base, locked ? 'luks.qcow2' : 'disk.qcow2'));
}

export function ensureContainerDisk(base: string): Promise<string> {
  const digest = recipeDigest('container/disk').slice(0, 12);
  return buildOnce("the containers' disk", 'container/disk/build.sh', join(base, `container-${digest}.ext4`));
}

/** Puts the pinned content under scap/ in `folder`, and returns the config's table for it. */
export async function ensureContent(folder: string, name: string): Promise<{ file: string; profile: string }> {
  const { lab } = manifest.parse(JSON.parse(readFileSync(packagePath('scap/manifest.json'), 'utf8')));
  const pin = lab.find(({ file }) => file === name);
  if (!pin) throw new Error(`scap/manifest.json has no ${name}.`);
  const matches = (file: string): boolean => existsSync(file) && sha256(readFileSync(file)) === pin.sha256;
  const table = { file: `scap/${pin.file}`, profile: 'stig' };
  const wanted = join(folder, table.file);
  if (matches(wanted)) return table;
  if (existsSync(wanted)) {
    throw new Refusal(`${wanted} is not the pinned ${pin.title}.`, 'Move it away, and `lab up` fetches the right one.');
  }
  const cached = join(LAB_FOLDER, pin.file);
  if (!matches(cached)) {
    note(`Fetching ${pin.title}.`);
    mkdirSync(LAB_FOLDER, { recursive: true, mode: 0o711 });
    const args = [recipe('fetch-content.sh'), pin.suite, pin.package, pin.file, cached];
    await runProgram('fetch the content', 'bash', args);
  }
  if (!matches(cached)) {
    throw new Refusal(
      `Debian's ${pin.package} no longer holds ${pin.title}.`,
      `Put that release's ${pin.file} (SHA-256 ${pin.sha256}) at ${wanted}.`,
    );
  }
  mkdirSync(dirname(wanted), { recursive: true });
  copyFileSync(cached, `${wanted}.partial`);
  renameSync(`${wanted}.partial`, wanted);
  return table;
}
