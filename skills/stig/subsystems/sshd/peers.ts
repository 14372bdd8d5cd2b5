/** The hosts that speak SSH with this one must still be able to agree with it on algorithms. */
import { someOf } from '../../../../appliance/sdk.js';
import { type Login, useOf } from '../accounts/logins.js';
import { type View, NoAnswer, subjectOf } from '../evidence.js';
import { type Offer, trafficOf } from '../network/traffic.js';
import { type Guard, type Harm, type Prerequisite, type SiteValue, waitFor } from '../subsystem.js';
import { settingsFor, valueIn } from './probe.js';

const KINDS = {
  kexalgorithms: 'key exchange',
  hostkeyalgorithms: 'host key',
  ciphers: 'cipher',
  macs: 'MAC',
} as const;
type Kind = keyof typeof KINDS;
type Lists = Record<Kind, string[]>;

/** In seconds: how long after its last login a client is waited for, and the most that one question may wait. */
const PATIENCE = { least: 150, most: 450, atOnce: 150 };

export const CHECKED_CLIENTS: SiteValue = {
  name: 'ssh_clients_checked',
  meaning:
    "the addresses of SSH clients that you know to support the STIG's algorithms, with commas between them, or all",
  format: /^[\w.:]+(?:,[\w.:]+)*$/,
};

/** The logins whose client has not been seen, and that nobody has vouched for. The loopback's client is the server's own. */
async function unseen(view: View, offers: Offer[]): Promise<Login[]> {
  const checked = view.site.ssh_clients_checked?.split(',') ?? [];
  const seen = offers.filter(({ role }) => role === 'client').map(({ address }) => address);
  const { logins } = await useOf(view);
  return checked.includes('all')
    ? []
    : logins.filter(({ address }) => !/^(?:127\.|::1$)/.test(address) && ![...seen, ...checked].includes(address));
}

/** A client that came a moment ago may be a job, which will come again. */
async function unseenAfterWaiting(view: View): Promise<Login[]> {
  const secondsLeft = ({ ago, every }: Login): number =>
    1.5 * every > PATIENCE.most ? 0 : Math.max(1.5 * every, PATIENCE.least) - ago;
  let logins = await unseen(view, (await trafficOf(view)).offers);
  for (let waited = 0; ; waited += PATIENCE.atOnce) {
    const awaited = logins.filter((login) => secondsLeft(login) > waited);
    if (awaited.length === 0) return logins;
    const seconds = Math.ceil(Math.min(PATIENCE.atOnce, Math.max(...awaited.map(secondsLeft)) - waited));
    // The count keeps the view from repeating its last answer.
    const addresses = awaited.flatMap(({ address }) => Array<string>(waited / PATIENCE.atOnce + 1).fill(address));
    logins = await unseen(view, (await trafficOf(view, seconds, addresses)).offers);
  }
}

function notKnown(logins: Login[]): Required<Pick<Harm, 'text' | 'choices'>> {
  const addresses = [...new Set(logins.map(({ address }) => address))];
  const who = [...new Set(logins.map(({ user, address }) => `${user} from ${address}`))];
  return {
    text: `These log in by SSH, and did not while the server was watched, so it is not known which algorithms they can use: ${someOf(who, 10)}.`,
    choices: `Have them log in during a run. Or check their clients, and set ssh_clients_checked = "${addresses.slice(0, 10).join()}" under [stig.site].`,
  };
}

export const clientsKnown: Prerequisite = async ({ tests }, view) => {
  if (!/sshd_config[^]*\b(?:Ciphers|MACs|KexAlgorithms)\b|opensshserver/i.test(subjectOf(tests))) return undefined;
  const logins = await unseenAfterWaiting(view);
  if (logins.length === 0) return undefined;
  const { text, choices } = notKnown(logins);
  return waitFor('ssh-clients', text, choices);
};

/** By the role of the other end, what this one offers it. */
async function listsOf(view: View): Promise<Record<Offer['role'], Lists>> {
  const listsIn = (dump: string): Lists =>
    Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, valueIn(dump, kind)?.split(',') ?? []])) as Lists;
  const dump = await settingsFor(view);
  if (!valueIn(dump, 'port')) throw new NoAnswer(`sshd -T fails: ${dump.slice(0, 300)}`);
  return { client: listsIn(dump), server: listsIn(await view.ask('ssh -G -F /etc/ssh/ssh_config peer; echo .')) };
}

/** The kinds of algorithm in which the two ends have nothing in common. */
function disagreements(offer: Offer, own: Lists): Kind[] {
  const common = (kind: Kind): string[] =>
    offer.role === 'client'
      ? offer[kind].filter((name) => own[kind].includes(name.toLowerCase()))
      : own[kind].filter((name) => offer[kind].includes(name));
  const needsMac = !/gcm|poly1305/.test(common('ciphers')[0] ?? '');
  return (Object.keys(KINDS) as Kind[]).filter((kind) => common(kind).length === 0 && (kind !== 'macs' || needsMac));
}

function harmTo(offer: Offer, kinds: Kind[], logins: Login[]): Harm {
  const { role, address } = offer;
  const users = [...new Set(logins.filter((login) => login.address === address).map(({ user }) => user))];
  const who =
    role === 'server'
      ? `The SSH server ${address}, which this one connects to,`
      : `${address}, which logs in as ${someOf(users, 3)},`;
  const only = kinds.map((kind) => `${KINDS[kind]} (it offers ${someOf(offer[kind], 4)})`).join(' or ');
  return {
    text: `${who} can no longer agree with this server on a ${only}.`,
    choices: `Let ${address} use an algorithm that the rule allows, or waive the rule.`,
  };
}

export const sshPeers: Guard = {
  name: 'SSH peers',
  when: /^file:\/etc\/(?:ssh\/|crypto-policies\/)/,
  async learn(first) {
    const before = await listsOf(first);
    // From here on, the server is watched.
    await trafficOf(first);
    return async (view) => {
      const now = await listsOf(view);
      const isNarrower = (role: Offer['role']): boolean =>
        (Object.keys(KINDS) as Kind[]).some((kind) =>
          before[role][kind].some((name) => !now[role][kind].includes(name)),
        );
      if (!isNarrower('client') && !isNarrower('server')) return [];
      const strangers = isNarrower('client') ? await unseenAfterWaiting(view) : [];
      const [{ offers }, { logins }] = [await trafficOf(view, 1), await useOf(view)];
      // Whoever has never logged in may be anybody, such as a scanner of ports.
      const peers = offers.filter(
        ({ role, address }) => role === 'server' || logins.some((one) => one.address === address),
      );
      return [
        ...peers.flatMap((offer) => {
          const kinds = disagreements(offer, now[offer.role]);
          return kinds.length > 0 && disagreements(offer, before[offer.role]).length === 0
            ? harmTo(offer, kinds, logins)
            : [];
        }),
        ...(strangers.length > 0 ? [notKnown(strangers)] : []),
      ];
    };
  },
};
