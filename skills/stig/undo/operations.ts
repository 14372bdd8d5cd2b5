/** The list that engine.sh carries out. */
import { script } from '../host/ssh/scripts.js';
import { KERNEL } from './listing.js';

export const ENGINE = `${KERNEL}\n${script(import.meta.url, 'engine.sh')}`;

export interface Operation {
  /** `clear` is `state` for one that held nothing, and `lost` names what nothing can put back. */
  verb:
    | ('remove' | 'directory' | 'link' | 'write' | 'own')
    | ('uninstall' | 'install' | 'stop' | 'start' | 'restart')
    | ('sysctl' | 'remount' | 'clear' | 'state' | 'lost');
  resource: string;
  mode?: string;
  owner?: string;
  /** A link's target or a value, or else a content. */
  payload?: string | Buffer;
  /** The content as it is now. The timer may come to the list much later, and keeps what others have edited since. */
  expected?: Buffer;
  label?: string;
}

export function encode(operations: Operation[]): string {
  return operations
    .flatMap(({ verb, resource, mode, owner, payload, expected, label }) => [
      ...[verb, resource, mode, owner, Buffer.isBuffer(payload) ? payload.toString('base64') : payload],
      ...[expected && `=${expected.toString('base64')}`, label],
    ])
    .map((field) => `${field ?? ''}\0`)
    .join('');
}
