export { type SshConfig, type VmConfig, sshConfig, vmConfig } from './config.js';
export { SshGuest } from './guest.js';
export type * from './target.js';
export { Virsh } from './virsh.js';
export { setClock, waitForGuest } from './wait.js';
