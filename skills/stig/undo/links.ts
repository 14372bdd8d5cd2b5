/** A site may keep a config elsewhere, and link to it. Such a target is configuration too, wherever it lies. */
import { posix } from 'node:path';
import { isSecretFile } from '../../../appliance/sdk.js';
import type { Guest } from '../host/ssh/types.js';
import { SUBSYSTEMS } from '../subsystems/index.js';
import { type Listing, type Target, listTargets } from './listing.js';

/** Links that choose programs, certificates and units by the hundred. */
const CHOICES = /^\/etc\/(?:alternatives|ssl\/certs|pki|fonts|rc.\.d|rc\.d)\/|\.(?:wants|requires)\//;
/** What lies here changes by itself, and must never be put back. */
const NO_CONFIGURATION = /^\/(?:proc|sys|dev|run|tmp|var\/(?:log|cache|tmp|spool))(?:\/|$)|^\/$/;

function isConfiguration(link: string, { path, type }: Target): boolean {
  if (NO_CONFIGURATION.test(path)) return false;
  // A user can link to anything, the application's data included.
  const home = /^\/home\/[^/]+\//.exec(link)?.[0];
  if (home && !(path.startsWith(home) && type === 'f')) return false;
  if (type !== 'd') return type === 'f';
  // Other folders may be vast, such as the modules that /etc/httpd links to.
  return link.endsWith('.d') || SUBSYSTEMS.some(({ owns }) => owns.test(`file:${link}/`));
}

export class Links {
  /** Every target ever met outside the configuration. One that left the listing with its link would look removed. */
  readonly outside = new Set<string>();
  private known = new Map<string, { text: string; target?: string }>();
  private stale = false;

  constructor(private readonly guest: Guest) {}

  /** A link on the way, which no listing shows, may have changed. */
  invalidate(): void {
    this.stale = true;
  }

  /** Learns where the listing's links lead, and says whether that added to `outside`. */
  async follow(listing: Listing, signal: AbortSignal): Promise<boolean> {
    const links = [...listing].filter(([path, { type }]) => type === 'l' && !CHOICES.test(path) && !isSecretFile(path));
    const same = links.every(([path, { link }]) => this.known.get(path)?.text === link);
    if (same && links.length === this.known.size && !this.stale) return false;
    const paths = links.map(([path]) => path);
    const targets = await listTargets(this.guest, paths, signal);
    const size = this.outside.size;
    this.stale = false;
    this.known = new Map();
    for (const [at, [link, { link: text }]] of links.entries()) {
      const found = targets[at];
      const target = found && isConfiguration(link, found) ? found.path : undefined;
      this.known.set(link, { text, target });
      if (target && !listing.has(target)) this.outside.add(target);
    }
    return this.outside.size > size;
  }

  real(path: string): string {
    for (let link = path; link.length > 1; link = posix.dirname(link)) {
      const target = this.known.get(link)?.target;
      if (!target) continue;
      const below = target + path.slice(link.length);
      return this.known.get(below)?.target ?? below;
    }
    return path;
  }

  /** The other paths by which a file is reached. */
  aliases(path: string): string[] {
    return [...this.known].flatMap(([link, { target }]) =>
      target && (path === target || path.startsWith(`${target}/`)) ? link + path.slice(target.length) : [],
    );
  }
}
