/** Reads the files that hold the private key, its passphrase and the sudo password. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import ssh2 from 'ssh2';
import { Refusal, credentialOr, decodeText, messageOf } from '../../../../appliance/sdk.js';
import type { EndpointConfig } from './config.js';

export function locate(baseDir: string, path: string): string {
  return path.startsWith('~/') ? resolve(homedir(), path.slice(2)) : resolve(baseDir, path);
}

/** These files are often pasted together on Windows, which adds a byte-order mark or writes UTF-16. */
function readText(file: string, what: string, setting: string): string {
  try {
    return decodeText(readFileSync(credentialOr(file)));
  } catch (error) {
    throw new Refusal(
      `Cannot read the ${what} ${file}: ${messageOf(error)}`,
      `Set \`${setting}\` to a UTF-8 text file that you may read. A relative path starts at the config's folder.`,
    );
  }
}

export function readPrivateKey(file: string, passphrase?: string): string {
  const text = `${readText(file, 'private key', 'key').trim().replace(/ +$/gm, '')}\n`;
  if (/^\S+-cert-v01@openssh\.com /.test(text)) {
    throw new Refusal(
      `${file} is an SSH certificate, and the SSH library that stigwright uses cannot log in with one.`,
      "Put the plain public key in the account's authorized_keys, and set `key` to the private key.",
    );
  }
  const parsed = ssh2.utils.parseKey(text, passphrase);
  if (!(parsed instanceof Error)) {
    if (parsed.isPrivateKey()) return text;
    throw new Refusal(`${file} is a public key.`, 'Set `key` to the private key, the file without ".pub".');
  }
  const rewrite = `ssh-keygen -p -N '' -f COPY`;
  if (text.includes('BEGIN ENCRYPTED PRIVATE KEY')) {
    throw new Refusal(
      `The private key ${file} is in PKCS#8 format.`,
      "Turn a copy into OpenSSH's format: ssh-keygen -p -f COPY",
    );
  }
  if (text.includes('ENCRYPTED') || /passphrase/i.test(parsed.message)) {
    throw new Refusal(
      `The private key ${file} has a passphrase, and ${passphrase === undefined ? 'nobody is there at night to type it' : 'it is not the one in passphrase_file'}.`,
      'Put it in a file and set `passphrase_file`, or add the key to an SSH agent and set `agent = true` in place of `key`.',
    );
  }
  if (text.includes('BEGIN PRIVATE KEY')) {
    throw new Refusal(`The private key ${file} is in PKCS#8 format.`, `Turn a copy into OpenSSH's format: ${rewrite}`);
  }
  throw new Refusal(
    `${file} is not a private key that stigwright can read.`,
    "Use an ECDSA, RSA or Ed25519 key in OpenSSH's format: ssh-keygen -t ecdsa -N ''",
  );
}

function readSecret(file: string, what: string, setting: string): string {
  const secret = readText(file, what, setting).replace(/\n\s*$/, '');
  if (secret !== '' && !/[\n\0]/.test(secret)) return secret;
  throw new Refusal(
    `The ${what} ${file} ${secret === '' ? 'is empty' : 'holds more than one line of text'}.`,
    `Put it alone on the first line, or remove \`${setting}\` if none is asked for.`,
  );
}

export function readPassword(file: string): string {
  return readSecret(file, 'sudo password file', 'sudo_password_file');
}

export interface Proof {
  privateKey?: string;
  passphrase?: string;
  agent?: string;
}

/** How an account proves itself. With both a key and an agent, the key is tried first. */
export function proofOf({ key, passphrase_file, agent }: EndpointConfig, baseDir: string): Proof {
  const passphrase =
    passphrase_file && readSecret(locate(baseDir, passphrase_file), 'passphrase file', 'passphrase_file');
  const socket = agent === true ? process.env.SSH_AUTH_SOCK : agent ? locate(baseDir, agent) : undefined;
  if (agent && !(socket && existsSync(socket))) {
    throw new Refusal(
      socket
        ? `There is no SSH agent at ${socket}.`
        : 'The config asks for an SSH agent, and SSH_AUTH_SOCK names none.',
      "Start the agent and add the key, or set `agent` to its socket's path. sudo and systemd do not pass SSH_AUTH_SOCK on.",
    );
  }
  return { privateKey: key && readPrivateKey(locate(baseDir, key), passphrase), passphrase, agent: socket };
}
