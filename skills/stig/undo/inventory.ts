import { posix } from 'node:path';
import type { Guest } from '../host/ssh/types.js';
import type { Images } from './images.js';
import { Links } from './links.js';
import {
  type Entry,
  type Listing,
  type Configuration,
  fetchFiles,
  listKernel,
  listConfiguration,
  listPackages,
  listSystem,
} from './listing.js';
import { type ChangeRecord, type FileDelta, type OtherDelta, sameState } from './record.js';
import type { FileState } from '../host/ssh/file-state.js';

const LARGEST_IMAGE = 2 ** 20;
/** The system writes here all the time, so only modes and owners say anything about a fix. */
export const BUSY = /^\/(?:var\/(?!lib\/aide\/)|srv\/|home\/|root\/)/;
/** The system rewrites these by itself. */
const CHURN = /^\/etc\/(?:\.pwd\.lock|\.updated|ld\.so\.cache|adjtime|mtab|audit\/audit\.rules\.prev)$/;
/** Beside settings, GRUB's environment holds marks that each boot and login change, and is padded to one size. */
const BOOT_MARKS =
  /^(?:boot_(?:success|indeterminate|counter)|recordfail|menu_show_once|initrdfail|prev_entry)=.*\n|#+$/gm;

export interface SystemDelta extends FileDelta {
  /** In the guest's seconds; unknown for a file that is gone. */
  changedAt?: number;
}

function compare(before: Map<string, string>, after: Map<string, string>): OtherDelta[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((resource) => ({ resource, before: before.get(resource), after: after.get(resource) }))
    .filter((delta) => delta.before !== delta.after);
}

function compareFiles(before: Map<string, FileState>, after: Map<string, FileState>): FileDelta[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => !sameState(before.get(path), after.get(path)) && !CHURN.test(path))
    .map((path) => ({ path, before: before.get(path), after: after.get(path) }));
}

function stateOf(entry: Entry, content: { digest?: string; busy?: boolean }): FileState {
  const { type, mode, owner, link, version, label } = entry;
  const state = { type, mode, owner, link, ...(label && { label }) };
  if (type !== 'f' || content.busy) return state;
  return content.digest ? { ...state, digest: content.digest } : { ...state, version };
}

/**
 * The appliance's picture of the guest. Each look says what differs from the one before, so a fix is described by
 * what it did and not by what it says. Looking at the configuration is cheap; at the rest of the system, it takes
 * seconds.
 */
export class Inventory {
  private listed?: Configuration;
  private files = new Map<string, FileState>();
  /** The paths of `files`, and their aliases. */
  private reachable?: string[];
  private packages = new Map<string, string>();
  private system = new Map<string, FileState>();
  private kernel = new Map<string, string>();
  private current = { configuration: false, system: false };
  private readonly links: Links;
  /** Files that a link has made configuration since the last look at the system, which alone knows their past. */
  private readonly adopted = new Set<string>();

  constructor(
    private readonly guest: Guest,
    private readonly images: Images,
  ) {
    this.links = new Links(guest);
  }

  /** The guest may have changed behind our back: it was restored or rebooted, or a command was cut off. */
  invalidate(): void {
    this.current = { configuration: false, system: false };
    this.links.invalidate();
  }

  async refresh(extent: 'configuration' | 'system', signal: AbortSignal): Promise<void> {
    if (!this.current.configuration) await this.lookAtConfiguration(signal);
    if (extent === 'system' && !this.current.system) await this.lookAtSystem(signal);
  }

  /** Of a link, its own state. Its target's is `file(real(path))`. */
  file(path: string): FileState | undefined {
    return this.files.get(path) ?? this.system.get(path) ?? this.files.get(this.real(path));
  }

  all(): Map<string, FileState> {
    return new Map([...this.system, ...this.files]);
  }

  /** Where the links in a configuration file's path lead. */
  real(path: string): string {
    return this.links.real(path);
  }

  /** The other paths by which a configuration file is reached. */
  aliases(path: string): string[] {
    return this.links.aliases(path);
  }

  /** Each of these paths and of the configuration's that leads through a link, with where it leads. */
  linked(more: string[]): [string, string][] {
    return [...more, ...this.paths(/./)].flatMap((path) => {
      const link = this.system.get(path)?.link;
      const real = link ? posix.resolve(path, '..', link) : this.real(path);
      return real === path ? [] : [[path, real] as [string, string]];
    });
  }

  paths(pattern: RegExp): string[] {
    this.reachable ??= [...new Set([...this.files.keys()].flatMap((path) => [path, ...this.aliases(path)]))].sort();
    return this.reachable.filter((path) => pattern.test(path));
  }

  text(path: string): string | undefined {
    return this.images.get(this.files.get(this.real(path))?.digest)?.toString();
  }

  /** The value of anything but a file. */
  value(resource: string): string | undefined {
    return this.listed?.running.get(resource) ?? this.packages.get(resource) ?? this.kernel.get(resource);
  }

  async lookAtConfiguration(signal: AbortSignal): Promise<ChangeRecord & { at: number }> {
    const { listed, adopted } = await this.listThroughLinks(signal);
    const files = await this.withContent(listed.files, signal);
    const packagesChanged = listed.packagesVersion !== this.listed?.packagesVersion;
    const packages = packagesChanged ? await listPackages(this.guest, signal) : this.packages;
    const others = [...compare(this.packages, packages), ...compare((this.listed ?? listed).running, listed.running)];
    if (packagesChanged && !others.some(({ resource }) => resource.startsWith('package:'))) {
      others.push({
        resource: 'packages:database',
        before: this.listed?.packagesVersion,
        after: listed.packagesVersion,
      });
    }
    const changed = compareFiles(this.files, files).filter((one) => !adopted.has(one.path) && !this.isBootMark(one));
    for (const path of adopted) this.adopted.add(path);
    [this.listed, this.files, this.packages, this.reachable] = [listed, files, packages, undefined];
    this.current.configuration = true;
    return { version: 1, at: listed.at, files: changed, others };
  }

  async lookAtSystem(signal: AbortSignal): Promise<{ files: SystemDelta[]; others: OtherDelta[] }> {
    const listing = await listSystem(this.guest, signal);
    const others = await this.lookAtKernel(signal);
    const system = new Map<string, FileState>();
    for (const [path, entry] of listing) system.set(path, stateOf(entry, { busy: BUSY.test(path) }));
    const files = compareFiles(this.system, system)
      .filter(({ path }) => !this.files.has(path) || this.adopted.has(path))
      .map((delta) => ({ ...delta, changedAt: listing.get(delta.path)?.changedAt }));
    this.system = system;
    this.adopted.clear();
    this.current.system = true;
    return { files, others };
  }

  async lookAtKernel(signal: AbortSignal): Promise<OtherDelta[]> {
    const earlier = this.kernel;
    this.kernel = await listKernel(this.guest, signal);
    // A setting that merely appears or vanishes came or went with its module.
    return compare(earlier, this.kernel).filter(({ before, after }) => before !== undefined && after !== undefined);
  }

  private isBootMark({ path, before, after }: FileDelta): boolean {
    if (!path.endsWith('/grubenv') || before?.mode !== after?.mode || before?.owner !== after?.owner) return false;
    const [old, now] = [before, after].map((side) => this.images.get(side?.digest)?.toString().replace(BOOT_MARKS, ''));
    return old !== undefined && old === now;
  }

  /** A target that is listed for the first time is no new file, and must not be deleted as one. */
  private async listThroughLinks(signal: AbortSignal): Promise<{ listed: Configuration; adopted: Set<string> }> {
    const list = (): Promise<Configuration> => listConfiguration(this.guest, [...this.links.outside], signal);
    const first = await list();
    let listed = first;
    while (await this.links.follow(listed.files, signal)) listed = await list();
    return { listed, adopted: new Set([...listed.files.keys()].filter((path) => !first.files.has(path))) };
  }

  private async withContent(listing: Listing, signal: AbortSignal): Promise<Map<string, FileState>> {
    const known = (path: string, entry: Entry): string | undefined =>
      this.listed?.files.get(path)?.changedAt === entry.changedAt ? this.files.get(path)?.digest : undefined;
    const wanted = [...listing].filter(
      ([path, entry]) => entry.type === 'f' && entry.size <= LARGEST_IMAGE && !known(path, entry),
    );
    const fetched = await fetchFiles(
      this.guest,
      wanted.map(([path]) => path),
      signal,
    );
    const files = new Map<string, FileState>();
    for (const [path, entry] of listing) {
      const content = fetched.get(path);
      files.set(path, stateOf(entry, { digest: content ? this.images.hold(content) : known(path, entry) }));
    }
    return files;
  }
}
