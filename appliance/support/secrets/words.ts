/** Tells the name of a secret from that of a rule about secrets, and a secret from a value that cannot be one. */

/** Every name of a secret holds one of these. */
export const HINT = /pass|pw|secret|tok|key|psk|cred|community|auth/i;

const SECRET =
  /(?:pass(?:word|wd|phrase|code)|secret|token|authtok|credentials?|community|(?:^|_)(?:(?:db|bind|root|admin|user|auth|priv|require|ssh|smtp|store|key)?p(?:ass|wd?)|psk|creds|masterauth)|(?:api|access|secret|private|auth|shared|licen[sc]e|encryption|signing|master|app|account|client)_?key(?:_base|_data)?)_?\d*$/;
const SECRET_WITHIN =
  /(?:^|_)(?:(?:password|passwd|passphrase|pass|secret|token|api_?key)_|(?<!(?:public|pub|host|gpg)_)(?<=_)key$)/;
/** Switches, PAM's arguments and programs. */
const NO_SECRET =
  /(?:^|_)(?:no_?pass\w*|(?:use|try)_(?:first_pass|authtok)|forward_pass|(?:ch|g|ht|smb|mk|k|yp|ldap|sasl)passwd\d?)$/;
const ABOUT_SECRETS =
  /_(?:file(?:name)?|path|dir|url|uri|cmd|command|name|user(?:name)?|type|format|method|mode|scheme|algo\w*|hashing|encryption|policy|prompt|regex|pattern|pam|auth\w*|max|min|len\w*|age|days|time\w*|ttl|expir\w*|label|env|var)(?:_|$)/;

/** `likely`: the word for a secret stands inside the name, as in DB_PASSWORD_PROD, so the value must decide. */
export function kindOfName(name: string): 'secret' | 'likely' | undefined {
  const words = name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[.-]/g, '_')
    .toLowerCase()
    .replace(/^_+/, '');
  if (NO_SECRET.test(words)) return undefined;
  if (SECRET.test(words)) return 'secret';
  const within = words.search(SECRET_WITHIN);
  return within >= 0 && !ABOUT_SECRETS.test(words.slice(within + 1)) ? 'likely' : undefined;
}

const NO_VALUE = [
  /^(?:yes|no|true|false|on|off|none|null|nil|undefined|(?:en|dis)abled?|required|optional|prompt|ask|auto|default|any|all|always|never|string|\d{1,2}|x|[^\p{L}\p{N}]{0,3}|\*+)$/iu,
  // Auditors look for SNMP's default communities.
  /^(?:public|private)$/,
  /^(?:file:|~)?\/(?:etc|var|usr|run|root|home|opt|srv|tmp|dev|proc|s?bin|lib|mnt|boot|\.\w+)(?:\/\S*)?$/,
  /^\$[a-z_]+\/[\w./-]+(?:\s+#.*)?$/i,
  // What stands for a secret: a template's slot, a command's output, a pattern, or a word in a manual.
  /^(?:\{\{[^{}]*\}\}|\$\{[\w.]+\}|%[sq]|<[a-z _-]+>)$|^(?:\$\(|`|\(?\.[*+]|\\[sSw]|\(?\[[[^])/,
];

export function cannotBeSecret(value: string): boolean {
  return NO_VALUE.some((pattern) => pattern.test(value));
}

/** A password may begin with a dollar sign too, so only the usual spellings of a shell's variables count. */
export function isVariable(value: string): boolean {
  return /^\$(?:\d|[A-Z_]+|[a-z]{1,4}|(?=.*(?:_|pass|secret|token|value))[a-z_]+|\{[#!]?\w+(?:\[.*\]|[#%/].*|:?[-?+]\$?[A-Z_]*)?\})$/.test(
    value,
  );
}

/** One word, and none of English or of a config's own. For places where prose could stand as well. */
export function looksRandom(value: string): boolean {
  return (
    /^[^\s=/()[\]]{6,}={0,2}$/.test(value) &&
    /[a-z][A-Z]|[A-Za-z][\d!@#%^&]|\d[A-Za-z]/.test(value) &&
    !/^(?:sha-?\d|md5|pbkdf2|pam_|\$\{?\w+\}?\W*$|-)/i.test(value)
  );
}
