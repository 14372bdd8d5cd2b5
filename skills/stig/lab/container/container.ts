/** A lab guest that systemd-nspawn runs, in a user namespace. Its folder holds its description, its disk and its clone. */
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { Refusal, execute, packagePath } from '../../../../appliance/sdk.js';
import type { SshConfig } from '../../host/ssh/config.js';
import { LabGuest, requireFreePort } from '../guest.js';
import { LAB_FOLDER, NEVER, recipe, runProgram } from '../host.js';
import { ensureContainerDisk, ensureImage } from '../image.js';
import { KINDS } from '../kinds.js';

const CONTAINERS = join(LAB_FOLDER, 'containers');
const CONTROL = recipe('container/control.sh');
const MEBIBYTES = 2048;
const CLONE_ADDRESS = '127.0.0.2';
const description = z.object({ port: z.int(), kind: z.string(), base: z.string() });

export class LabContainer extends LabGuest {
  private readonly folder = join(CONTAINERS, this.name);
  private readonly cloneFolder = join(this.folder, 'clone');
  /** It exists once the disk is whole and the guest has settled. */
  private readonly settled = join(this.folder, 'settled');
  private readonly make = [process.execPath, packagePath('dist/appliance/cli/main.js'), 'lab', 'clone', this.name];
  readonly tables = {
    clone: { make: this.make, remove: [...this.make, '--delete'], host: CLONE_ADDRESS, port: this.port },
  };
  protected readonly consoleLog = join(this.folder, 'console.log');

  static find(name: string): LabContainer | undefined {
    const file = join(CONTAINERS, name, 'guest.json');
    if (!existsSync(file)) return undefined;
    return new LabContainer({ name, ...description.parse(JSON.parse(readFileSync(file, 'utf8'))) });
  }

  /** A container's config knows it only as any server is known, by its address. */
  static at({ host, port }: Pick<SshConfig, 'host' | 'port'>): LabContainer | undefined {
    if (host !== '127.0.0.1' || !existsSync(CONTAINERS)) return undefined;
    return readdirSync(CONTAINERS)
      .map((name) => LabContainer.find(name))
      .find((container) => container?.port === port);
  }

  static async create(name: string, port: number, kind: string): Promise<LabContainer> {
    const other = LabContainer.at({ host: '127.0.0.1', port });
    if (other) throw new Refusal(`Port ${port} is that of the container ${other.name}.`, 'Give another --port.');
    await requireFreePort(port);
    const base = await ensureImage(KINDS[kind]?.image ?? kind);
    const folder = join(CONTAINERS, name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(folder, 'guest.json'), JSON.stringify({ port, kind, base }));
    return new LabContainer({ name, port, kind, base });
  }

  async start(): Promise<void> {
    if (!existsSync(this.settled)) return this.reset();
    await this.bootUnlessRunning();
    await this.whenUp(() => Promise.resolve());
  }

  async reset(): Promise<void> {
    const pristine = await ensureContainerDisk(this.base);
    await this.cutPower();
    rmSync(this.settled, { force: true });
    await runProgram('copy the disk', 'cp', ['--remove-destination', pristine, join(this.folder, 'disk')]);
    await this.bootUnlessRunning();
    await this.whenUp(async (guest) => {
      await this.turnTimersOn(guest);
      await this.settle(guest);
    });
    writeFileSync(this.settled, '');
  }

  async stop(): Promise<void> {
    await this.deleteClone();
    await this.control(this.folder, 'stop', 90);
  }

  async delete(): Promise<void> {
    await this.cutPower();
    rmSync(this.folder, { recursive: true });
  }

  /** The clone has the same addresses, in a network of its own. */
  async clone(): Promise<void> {
    if (!(await this.runs())) throw new Refusal(`${this.name} is off.`, '`lab up` starts it.');
    await this.deleteClone();
    mkdirSync(this.cloneFolder);
    await this.control(this.folder, 'copy', join(this.cloneFolder, 'disk'));
    await this.control(this.cloneFolder, 'start', CLONE_ADDRESS, this.port, MEBIBYTES);
  }

  async deleteClone(): Promise<void> {
    await this.control(this.cloneFolder, 'stop', 0);
    rmSync(this.cloneFolder, { recursive: true, force: true });
  }

  private async cutPower(): Promise<void> {
    await this.deleteClone();
    await this.control(this.folder, 'stop', 0);
  }

  private async bootUnlessRunning(): Promise<void> {
    if (await this.runs()) return;
    await requireFreePort(this.port);
    await this.control(this.folder, 'start', this.ssh.host, this.port, MEBIBYTES);
  }

  private async runs(): Promise<boolean> {
    const invocation = { cwd: '/', env: process.env, seconds: 60 };
    return (await execute(['bash', CONTROL, this.folder, 'runs'], invocation, NEVER)).code === 0;
  }

  private control(folder: string, verb: 'start' | 'stop' | 'copy', ...args: (string | number)[]): Promise<void> {
    return runProgram(`${verb} ${this.name}`, 'bash', [CONTROL, folder, verb, ...args.map(String)]);
  }
}
