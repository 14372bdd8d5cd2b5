/** Files that are secret as a whole, since what is secret in them need have no name or shape to be told by. */
const SECRET_FILES = [
  /\/g?shadow-?$|\/opasswd|htpasswd$|\/sasl_passwd|\/passwd\.client$|passwd-s3fs$/,
  /_key$|\/id_\w+$|\/keys$|keyfile$|\.(?:keys?|keytab|pem|p12|pfx|jks|pw|pass|passwd|password|psk|token)$/,
  /[/.-]secrets?(?:\/|$)|credential|\/(?:\.gnupg|private|credstore|wireguard|system-connections|stigwright-undo)(?:\/|$)/,
  /\/\.ssh(?:$|\/(?!(?:config|authorized_keys2?|known_hosts|[^/]+\.pub)$))/,
  /\/\.(?:netrc|pgpass|my\.cnf|env|\w*history)$|\/apt\/auth\.conf|\/(?:cryptsetup|luks)-keys/,
];

export function isSecretFile(path: string): boolean {
  return SECRET_FILES.some((pattern) => pattern.test(path));
}

/** Its only secrets are hashes, which are told by their shape. Auditors need the rest, such as a password's age. */
const SHADOW = /\/g?shadow-?$/;

/** Whether no line of the file may be shown, however it is redacted. */
export function isNeverShown(path: string): boolean {
  return isSecretFile(path) && !SHADOW.test(path);
}
