import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ssh2 from 'ssh2';
import { afterAll, expect, test } from 'vitest';
import { sshConfig, vmConfig } from '../../../../../skills/stig/host/ssh/config.js';
import { proofOf, readPassword, readPrivateKey } from '../../../../../skills/stig/host/ssh/credentials.js';

const folder = mkdtempSync(join(tmpdir(), 'credentials-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(content) {
  writeFileSync(join(folder, 'file'), content);
  return join(folder, 'file');
}

const keys = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 });
const pkcs8 = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
const locked = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256, passphrase: 'x', cipher: 'aes256-ctr', rounds: 1 });

test.each([
  ['a public key', keys.public, /is a public key/],
  ['PKCS#8', pkcs8, /PKCS#8[^]*ssh-keygen -p/],
  ['a key with a passphrase', locked.private, /has a passphrase/],
  ['a certificate', 'ecdsa-sha2-nistp256-cert-v01@openssh.com AAAA me', /is an SSH certificate/],
  ['a cut-off key', keys.private.slice(0, 200), /not a private key/],
  ['an empty file', '', /not a private key/],
])('refuses %s as the private key, and says why', (_, content, message) => {
  expect(() => readPrivateKey(file(content))).toThrow(message);
});

test('opens a key with the passphrase in a file, and says when that is the wrong one', () => {
  writeFileSync(join(folder, 'locked'), locked.private);
  const open = (passphrase) => proofOf({ key: 'locked', passphrase_file: file(passphrase) }, folder);
  expect(open('\ufeffx\r\n').passphrase).toBe('x');
  expect(() => open('y\n')).toThrow(/not the one in passphrase_file/);
});

test('names a key file that is missing', () => {
  expect(() => readPrivateKey(join(folder, 'absent'))).toThrow(/Cannot read the private key .*absent/);
});

test('reads a key and a password that Windows saved', () => {
  const saved = (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(readPrivateKey(file(saved(keys.private))).trim()).toBe(keys.private.trim());
  expect(readPassword(file(saved(' pässword \n')))).toBe(' pässword ');
});

test('refuses a password file that is empty or has several lines, without quoting it', () => {
  expect(() => readPassword(file('\n'))).toThrow(/is empty/);
  expect(() => readPassword(file('hunter2\nmore\n'))).toThrow(/^(?![^]*hunter2)[^]*more than one line/);
});

test('takes a host key from a line of ssh-keyscan, and refuses a fingerprint', () => {
  const parse = (line) => sshConfig.safeParse({ host: 'h', user: 'u', key: 'k', host_keys: [line] });
  expect(parse(`[vm]:22 ${keys.public} root@vm`).data.host_keys).toEqual([keys.public.trim()]);
  expect(parse('SHA256:abc').success).toBe(false);
});

test('refuses a libvirt URI that would connect without a pinned key', () => {
  expect(vmConfig.safeParse({ domain: 'd', uri: 'qemu+ssh://kvm/system' }).error.message).toContain('stig.vm.ssh');
});
