/** sssd checks a smart card's certificate against a file of authorities, and maps it to an account by a section of one of its domains. */
import { placeholder } from '../site.js';
import { type Files, type Probe, evidenceLines, linesIn, subjectOf } from '../evidence.js';
import { type Prerequisite, type Remedy, type SiteValue, waitFor } from '../subsystem.js';

const FILES = /^\/etc\/sssd\/.*\.conf$/;
const AUTHORITIES = '/etc/sssd/pki/sssd_auth_ca_db.pem';
const ABOUT_MAP = /sssd[^]*certmap/;

const hasDomain = (files: Files, name = ''): boolean =>
  linesIn(files, FILES).some(({ line }) => line === `[domain/${name}]`);

export const CERTIFICATE_MAP: SiteValue[] = [
  {
    name: 'sssd_domain',
    meaning: 'the sssd domain whose people have smart cards',
    checks: ABOUT_MAP,
    format: /^[\w.-]+$/,
    lines: [{ files: FILES, value: /^\[certmap\/([^/]+)/ }],
  },
  {
    name: 'certificate_match_rule',
    meaning: "sssd's matchrule for their certificates, such as <ISSUER>^CN=Issuing CA",
    checks: ABOUT_MAP,
    format: /^(?:KRB5:)?(?:&&|\|\|)?<[\w:.-]+>./,
    lines: [{ files: FILES, value: /^matchrule\s*=\s*(.+)/ }],
  },
];

export const domainExists: Prerequisite = ({ tests }, { files, site }) =>
  Promise.resolve(
    ABOUT_MAP.test(subjectOf(tests)) && !hasDomain(files, site.sssd_domain)
      ? waitFor(
          'sssd-domain',
          `sssd has no domain ${site.sssd_domain}, so a certificate map for it would do nothing.`,
          'Join the guest to the directory, or correct sssd_domain under [stig.site]. Or record a waiver.',
        )
      : undefined,
  );

/** Without that file, each login of a directory's user starts with a failure, and no card is ever accepted. */
export const authoritiesExist: Prerequisite = async ({ tests }, view) => {
  if (!subjectOf(tests).includes('pam_cert_auth')) return undefined;
  const settings = linesIn(view.files, FILES).map(({ line }) => line);
  if (!settings.some((line) => line.startsWith('[domain/'))) return undefined;
  const named = settings.flatMap((line) => /^pam_cert_db_path\s*=\s*(.+)/.exec(line)?.[1] ?? []);
  const path = named.at(-1) ?? AUTHORITIES;
  if ((await view.ask('test -s "$1" && echo present || echo absent', path)).trim() === 'present') return undefined;
  return waitFor(
    'sssd-authorities',
    `sssd could accept no smart card, since ${path} holds no certificate authority.`,
    `Put the certificates of your cards' authorities into ${path}. Or record a waiver.`,
  );
};

export const certificateMap: Remedy = (tests) => {
  if (!ABOUT_MAP.test(subjectOf(tests))) return [];
  const section = `certmap/${placeholder('sssd_domain')}/stigwright`;
  return [
    {
      step: 'set_line',
      path: '/etc/sssd/sssd.conf',
      section,
      line: `matchrule = ${placeholder('certificate_match_rule')}`,
    },
  ];
};

export const mapUsed: Probe = (tests, view) => {
  const domains = evidenceLines(tests, FILES, view).flatMap(
    ({ line }) => /^\[certmap\/([^/]+)\//.exec(line)?.[1] ?? [],
  );
  const gaps = domains.some((name) => hasDomain(view.files, name))
    ? []
    : [{ text: `the certificate map is for ${domains.join(', ')}, and sssd has no such domain` }];
  return Promise.resolve(domains.length > 0 ? { asked: "sssd's domains", gaps } : undefined);
};
