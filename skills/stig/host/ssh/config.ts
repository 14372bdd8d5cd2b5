import { z } from 'zod';
import { commandConfig } from '../../../../appliance/sdk.js';

const text = z.string().min(1);
const port = z.int().min(1).max(65535);

/** Takes a line of ssh-keyscan or of a .pub file, and keeps the type and the key. */
const hostKey = z.string().transform((line, context) => {
  const found = /(?:^|\s)(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp(?:256|384|521))\s+(AAAA[\w+/]+=*)(?:\s|$)/.exec(line);
  if (found) return `${found[1]} ${found[2]}`;
  context.addIssue({ code: 'custom', message: 'expected a public key such as "ecdsa-sha2-nistp256 AAAA..."' });
  return z.NEVER;
});

const hop = z.strictObject({
  host: text,
  port: port.default(22),
  user: text,
  key: text.optional(),
  passphrase_file: text.optional(),
  /** An SSH agent's socket, or true for the one that SSH_AUTH_SOCK names. */
  agent: z.union([z.boolean(), text]).optional(),
  host_keys: z.array(hostKey).default([]),
});

const canLogIn = ({ key, agent }: z.output<typeof hop>): boolean => Boolean(key ?? agent);
const NO_KEY = { path: ['key'], message: 'is missing; give a private key file, or set agent = true' };

/** The hosts on the way, nearest first. */
const jump = z
  .preprocess((one) => (Array.isArray(one) ? (one as unknown) : [one]), z.array(hop.refine(canLogIn, NO_KEY)))
  .optional();
const reached = hop.extend({ jump });
const endpointConfig = reached.refine(canLogIn, NO_KEY);

export const sshConfig = reached
  .extend({
    sudo_password_file: text.optional(),
    sudo_role: text.regex(/^\w+_r$/, 'must be an SELinux role, such as "sysadm_r"').optional(),
  })
  .refine(canLogIn, NO_KEY);

/** What a rehearsal's clone reaches through the appliance. */
const repositories = z
  .array(z.url({ protocol: /^https?$/, error: 'must be like "http://mirror.example.mil"' }))
  .optional();

export const vmConfig = z.strictObject({
  domain: text,
  // Free space and the console log are read where virsh runs, so that has to be the hypervisor itself.
  uri: z
    .string()
    .regex(
      /^qemu(\+unix)?:\/\/\//,
      'expected a local URI such as "qemu:///system"; for another host, add [stig.vm.ssh]',
    )
    .default('qemu:///system'),
  ssh: endpointConfig.optional(),
  /** Nothing that the VM writes matters, so a snapshot may be restored at any time. */
  disposable: z.boolean().optional(),
  clone_folder: text.regex(/^\//, 'must be an absolute path on the hypervisor').optional(),
  repositories,
});

/** How a site without libvirt makes a clone for a rehearsal. What this leaves out of [stig.ssh] is as on the server. */
export const cloneConfig = z.strictObject({
  make: commandConfig,
  remove: commandConfig,
  command_seconds: z.number().positive().max(86_400).default(1800),
  host: text,
  port: port.optional(),
  host_keys: z.array(hostKey).optional(),
  jump,
  repositories,
});

export type EndpointConfig = z.output<typeof endpointConfig>;
export type SshConfig = z.output<typeof sshConfig>;
export type VmConfig = z.output<typeof vmConfig>;
export type CloneConfig = z.output<typeof cloneConfig>;

/** Whoever changes the server holds this lock, whether the config knows it by its address or also by its domain. */
export function lockKey({ ssh, vm }: { ssh: SshConfig; vm?: VmConfig }): string {
  const address = `ssh ${[...(ssh.jump ?? []), ssh].map(({ host, port }) => `${host.toLowerCase()}:${port}`).join(' ')}`;
  return vm ? `libvirt ${vm.ssh?.host ?? 'localhost'} ${vm.uri} ${vm.domain}\n${address}` : address;
}
