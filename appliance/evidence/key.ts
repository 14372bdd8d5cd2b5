/** The key that signs bundles: ECDSA on P-384, with SHA-384. */
import { type KeyObject, createPrivateKey, createPublicKey, generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../support/digest.js';
import { Refusal, messageOf } from '../errors.js';
import { decodeText } from '../support/text.js';
import { credentialOr } from '../support/credential.js';

export const SIGNATURE_HASH = 'sha384';
const CURVE = 'secp384r1';

export function publicPem(key: KeyObject): string {
  return createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString();
}

/** The SHA-256 of a public key's DER form. */
export function fingerprint(publicKey: KeyObject): string {
  return sha256(publicKey.export({ type: 'spki', format: 'der' }));
}

function readKey(file: string, parse: (pem: string) => KeyObject, cure: string): KeyObject {
  let key: KeyObject;
  try {
    key = parse(decodeText(readFileSync(credentialOr(file))).replace(/^[ \t]+|[ \t]+$/gm, ''));
  } catch (error) {
    const cause = error instanceof Error && 'syscall' in error ? messageOf(error) : 'it holds no such key as PEM text';
    throw new Refusal(`Cannot read the key ${file}: ${cause}.`, cure);
  }
  if (key.asymmetricKeyDetails?.namedCurve === CURVE) return key;
  throw new Refusal(`${file} is not an ECDSA P-384 key.`, cure);
}

export function readPublicKey(file: string): KeyObject {
  return readKey(file, createPublicKey, "Give the signer's public key or certificate, such as signing.pub.pem.");
}

export function readPrivateKey(file: string): KeyObject {
  const make = '`openssl ecparam -name secp384r1 -genkey -noout`';
  return readKey(file, createPrivateKey, `Give a private key without a passphrase, as from ${make}.`);
}

/** A link cannot replace a file, so of two processes that make a key at once, both end up with the same one. */
function createKey(file: string): void {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: CURVE });
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, privateKey.export({ type: 'pkcs8', format: 'pem' }), { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}

/** The appliance's own key, made on first use. Its public half lies beside it, to be handed to auditors. */
export function applianceKey(stateFolder: string): KeyObject {
  const folder = join(stateFolder, 'keys');
  const [file, publicFile] = [join(folder, 'signing.pem'), join(folder, 'signing.pub.pem')];
  if (!existsSync(file) && existsSync(publicFile)) {
    throw new Refusal(
      `The signing key ${file} is gone, and auditors may hold its public half.`,
      `Restore it from a backup, or move ${publicFile} aside to begin with a new key.`,
    );
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) createKey(file);
  const key = readPrivateKey(file);
  if (!existsSync(publicFile)) writeFileSync(publicFile, publicPem(key));
  return key;
}
