import type { Notes, Obstacle } from '../../../../appliance/sdk.js';
import { script } from '../../host/ssh/scripts.js';
import type { Guest } from '../../host/ssh/types.js';
import type { Files } from '../evidence.js';
import { words } from '../lines.js';

const DOWNLOAD = script(import.meta.url, 'download.sh');
const UNAVAILABLE =
  /Unable to locate package|has no installation candidate|Failed to fetch|Unable to fetch some archives|Failed to download metadata|Unable to find a match|no enabled repositories|Cannot download|Error downloading packages/i;
const NAMED =
  /(?:locate package |Package '|No match for argument: )([\w][\w.+-]*)|Failed to fetch \S*\/([a-z\d][\w.+-]*?)_/g;
/** The topic of the notes whose keys are the packages that fixes could not get. */
export const MISSING_PACKAGES = 'missing packages';

export const NO_REPOSITORY: Obstacle = {
  key: 'package-repository',
  state: 'BLOCKED_EXTERNAL',
  owner: 'operator',
  reason: "The guest's package repository is unreachable, or lacks a package that the fix installs.",
  wake: 'Give the guest a repository that holds the packages named in the attempts, and refresh its package lists.',
};

export const BARRED: Obstacle = {
  key: 'package-barred',
  state: 'WAITING_FOR_OPERATOR',
  owner: 'operator',
  reason: "A pin of apt's or an exclude of dnf's on the guest keeps away a package that the fix installs.",
  wake: 'Take the packages named in the attempts out of /etc/apt/preferences* or the exclude list, or waive the rule.',
};

function isPinned(name: string, files: Pick<Files, 'paths' | 'text'>): boolean {
  const stanzas = files.paths(/^\/etc\/apt\/preferences/).flatMap((path) => files.text(path)?.split(/\n\s*\n/) ?? []);
  return stanzas.some(
    (stanza) => /^Pin-Priority:\s*-/im.test(stanza) && words(/^Package:(.*)/im.exec(stanza)?.[1] ?? '').includes(name),
  );
}

/** Tells a fix that lacked a package from one that is wrong, and notices when the package can be had. */
export class Repository {
  constructor(
    private readonly guest: Guest,
    private readonly notes: Notes,
  ) {}

  obstacleIn(output: string, tested: string[], files?: Pick<Files, 'paths' | 'text'>): Obstacle | undefined {
    if (!UNAVAILABLE.test(output)) return undefined;
    const named = [...output.matchAll(NAMED)].flatMap((match) => match[1] ?? match[2] ?? []);
    this.remember(named.length > 0 ? named : tested, true);
    const barred = output.includes('exclude filtering') || named.some((name) => files && isPinned(name, files));
    return barred ? BARRED : NO_REPOSITORY;
  }

  async available(signal: AbortSignal): Promise<boolean> {
    const args = [...this.notes.read(MISSING_PACKAGES).keys()];
    // With no name to try, only the fix itself can tell.
    if (args.length === 0) return true;
    const { code } = await this.guest.run({ script: DOWNLOAD, args, seconds: 300 }, signal);
    // Whatever is still missing is remembered again when its fix is retried.
    if (code === 0) this.remember(args, null);
    return code === 0;
  }

  private remember(packages: string[], missing: true | null): void {
    this.notes.write(MISSING_PACKAGES, Object.fromEntries(packages.map((name) => [name, missing])));
  }
}
