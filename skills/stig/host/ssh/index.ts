export { type SshConfig, type VmConfig, sshConfig, vmConfig } from './config.js';
export { SshGuest } from './guest.js';
export type * from './types.js';
export { bootId, setClock, waitForGuest } from './wait.js';
