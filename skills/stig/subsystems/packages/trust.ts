import type { Files } from '../evidence.js';
import { linesOf } from '../../host/ssh/scripts.js';

const PACKAGE_CONFIG = /^\/etc\/(?:apt\/|dpkg\/dpkg\.cfg|dnf\/|yum\.conf|yum\.repos\.d\/|rpm\/)/;

const WEAKENINGS = [
  /\b(?:AllowUnauthenticated|AllowInsecureRepositories|AllowDowngradeToInsecureRepositories|AllowWeakRepositories)\W+(?:true|yes|on|with|enable|1)\b/i,
  /\b(?:Verify-Peer|Verify-Host|Check-Valid-Until|Check-Date)\W+(?:false|no|off|without|disable|0)\b/i,
  /\b(?:trusted|allow-insecure|allow-weak|allow-downgrade-to-insecure)\s*[=:]\s*(?:yes|true)\b/i,
  /^(?:\w*gpgcheck|(?:proxy_)?sslverify)\s*=\s*(?:0|false|no|off)\b/i,
  /^%_pkgverify_level\s+(?:none|digest)|^%_vsflags/,
];

/** The lines of the package manager's configuration that turn a signature or TLS check off. */
export function weakenedTrust(files: Files): string[] {
  return files.paths(PACKAGE_CONFIG).flatMap((path) =>
    linesOf(files.text(path) ?? '')
      .filter((line) => !/^(?:#|\/\/)/.test(line) && WEAKENINGS.some((pattern) => pattern.test(line)))
      .map((line) => `${path} turns off a signature or TLS check: ${line}`),
  );
}
