import { script } from '../host/ssh/scripts.js';
import type { Operation } from './reverse.js';

export const PUT_BACK = script(import.meta.url, 'put-back.sh');

/** As put-back.sh reads them. */
export function encode(operations: Operation[]): string {
  return operations
    .map(
      ([verb, subject, mode = '', owner = '', payload = '']) => `${[verb, subject, mode, owner, payload].join('\0')}\0`,
    )
    .join('');
}
