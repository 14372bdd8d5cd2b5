export { type SshConfig, type VmConfig, sshConfig, vmConfig } from './config.js';
export { SshGuest, setClock, waitForGuest } from './guest.js';
export type * from './target.js';
export { Virsh } from './virsh.js';
