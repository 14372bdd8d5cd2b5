const SECRETS = [
  /(?<=(?:password|passwd|secret|token|api[_-]?key)\w*["']?\s{0,3}[:=]\s{0,3}["'])[^"'\s]{4,}(?=["'])/gi,
  /(?<=(?:PASSWORD|PASSWD|SECRET|TOKEN|API_KEY)\w*=)[^"'\s$]{4,}/g,
  /(?<=:\/\/[^\s/:@]{1,64}:)[^\s/@]+(?=@)/g,
  /(?<=-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\S]*?(?=-----END|$)/g,
];

/** Masks what looks like a password, token or private key. Line breaks stay, so line numbers hold. */
export function redact(text: string): string {
  const mask = (secret: string): string => secret.replace(/[^\r\n]+/g, '[redacted]');
  return SECRETS.reduce((masked, secret) => masked.replace(secret, mask), text);
}
