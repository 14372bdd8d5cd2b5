/** A guest in memory that answers the inventory's listings. A test changes its files and settings directly. */
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { extract, pack } from 'tar-stream';
import { Describer } from '../../../../skills/stig/undo/describe.js';
import { Images } from '../../../../skills/stig/undo/images.js';
import { Inventory } from '../../../../skills/stig/undo/inventory.js';
import { Tracker } from '../../../../skills/stig/undo/tracker.js';
import { Redactor } from '../../../../skills/stig/secrets/redactor.js';
import { memoryBlobs } from '../../contract.js';

export const signal = new AbortController().signal;
const under = (path: string, root: string) => path === root || path.startsWith(`${root}/`);

export class ListedGuest {
  readonly files = new Map();
  readonly sysctls = new Map<string, string>();
  private clock = 1000;

  write(path: string, text: string | Buffer, label = '') {
    this.files.set(path, { type: 'f', text, link: '', label, at: ++this.clock });
  }

  link(path: string, link: string) {
    this.files.set(path, { type: 'l', text: '', link, at: ++this.clock });
  }

  folder(path: string) {
    this.files.set(path, { type: 'd', text: '', link: '', at: ++this.clock });
  }

  async run({ script, args = [], input = '' }) {
    const paths = input.toString().split('\0').filter(Boolean);
    const stdout = Buffer.from(
      await (script.includes('incoming') ? this.unpack(args[0], input) : this.answer(script, args, paths)),
    );
    return { code: 0, stdout, stderr: Buffer.alloc(0), truncated: false };
  }

  private async unpack(folder: string, input) {
    const archive = extract();
    archive.end(gunzipSync(input));
    for await (const entry of archive) this.write(`${folder}/${entry.header.name}`, await buffer(entry));
    return '';
  }

  private entries(roots: string[]) {
    return [...this.files]
      .filter(([path]) => roots.some((root) => under(path, root)))
      .map(
        ([path, { type, text, link, at, label = '' }]) =>
          `${type} 644 0:0 ${text.length} 1:${at} ${at},${label} ${path}\0${link}\0`,
      )
      .join('');
  }

  private answer(script: string, args: string[], paths: string[]) {
    if (script.includes('find /etc'))
      return `${++this.clock}\0${this.entries(['/etc', '/home', '/boot', ...args])}\0\0`;
    if (script.includes('find /usr')) return this.entries(['/usr', '/opt']);
    if (script.includes('list_sysctl')) {
      const lines = [...this.sysctls].map(([key, value]) => `${key}=${value}\n`);
      return `== sysctl\n${lines.join('')}`;
    }
    if (script.includes('realpath')) {
      const real = (path: string) => (this.files.get(path)?.link ? real(this.files.get(path).link) : path);
      return paths.map((path) => `${real(path)}\0${this.files.get(real(path))?.type ?? ''}\0`).join('');
    }
    if (!script.includes('exec tar')) return '';
    const archive = pack();
    for (const name of paths.filter((path) => this.files.has(path))) archive.entry({ name }, this.files.get(name).text);
    archive.finalize();
    return buffer(archive);
  }
}

/** Given an earlier one's guest and blobs, it stands for a later process. */
export function tracked({ guest = new ListedGuest(), blobs = memoryBlobs() } = {}) {
  const redactor = new Redactor([]);
  const images = new Images(blobs, redactor);
  const inventory = new Inventory(guest, images);
  const tracker = new Tracker(guest, inventory, new Describer(images, blobs, redactor));
  /** One batch. Each member is its text, and what it does to the guest. */
  const perform = (...members: [string, () => unknown][]) =>
    tracker.perform(
      members.map(([text, act]) => ({ text, run: async () => (act(), { status: 'ok', output: '' }) })),
      signal,
    );
  return { guest, blobs, redactor, images, inventory, tracker, perform };
}
