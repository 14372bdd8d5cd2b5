/** The systems that have a STIG, by ID and VERSION_ID of os-release, and what each needs. */

export interface System {
  name: string;
  /** SCAP Security Guide's data stream. A rebuild needs its own, since RHEL's asks for Red Hat's release package. */
  stream: string;
  /** Where that is to be had. */
  source: string;
  /** The package that holds oscap. */
  scanner: string;
}

/** Each with its name, and its name among SCAP Security Guide's files. */
const LIKE_RHEL: Record<string, [string, string]> = {
  rhel: ['RHEL', 'rhel'],
  rocky: ['Rocky Linux', 'rl'],
  almalinux: ['AlmaLinux', 'almalinux'],
  ol: ['Oracle Linux', 'ol'],
  centos: ['CentOS Stream', 'cs'],
};

/** `release` is as "rocky 9.4". */
export function systemOf(release: string): System | undefined {
  const [id = '', version = ''] = release.split(' ');
  const [major = ''] = version.split('.');
  if (id === 'ubuntu' && /^2[024]\.04$/.test(version)) {
    return {
      name: `Ubuntu ${version}`,
      stream: `ssg-ubuntu${version.replace('.', '')}-ds.xml`,
      source: "a release of SCAP Security Guide, or Debian's package ssg-debderived",
      scanner: major === '24' ? 'openscap-scanner' : 'libopenscap8',
    };
  }
  const [name, product] = (Object.hasOwn(LIKE_RHEL, id) && LIKE_RHEL[id]) || [];
  if (!name || !['8', '9', '10'].includes(major)) return undefined;
  return {
    name: `${name} ${major}`,
    stream: `ssg-${id === 'centos' && major === '8' ? id : product}${major}-ds.xml`,
    source: 'its own package scap-security-guide',
    scanner: 'openscap-scanner',
  };
}

/** A sentence on which content a system takes, or nothing for one that is not known. */
export function contentAdvice(release: string): string {
  const system = systemOf(release);
  return system ? `${system.name} takes ${system.stream}, from ${system.source}. ` : '';
}
