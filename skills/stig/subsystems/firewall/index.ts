import { script } from '../../host/ssh/scripts.js';
import { PACKAGE_TYPES } from '../../scap/oval/influence.js';
import { namesTested, scriptStep } from '../evidence.js';
import { enabledWithCare } from '../services/enable.js';
import { unitWorks } from '../services/probe.js';
import { type Remedy, type Subsystem, validator } from '../subsystem.js';
import { flowsKnown, rangesOpened } from './flows.js';
import { switchWorks, switchedOnWithCare } from './switch.js';
import { tellFirewall } from './tell.js';
import { portsListening, portsReachable } from './guard.js';

const FIREWALLD = script(import.meta.url, 'firewalld.sh');

/** RHEL enables firewalld as it is installed, so the next boot would close the ports. */
const installedWithCare: Remedy = (tests) => {
  const wanted = tests.every(
    ({ type, wanted, existence }) => PACKAGE_TYPES.includes(type) && wanted && existence !== 'none_exist',
  );
  if (!wanted || namesTested(tests, PACKAGE_TYPES, 'name').join() !== 'firewalld') return [];
  return [{ step: 'package', name: 'firewalld', state: 'installed' }, scriptStep(FIREWALLD)];
};

export const firewall: Subsystem = {
  name: 'firewall',
  liveCommands: [/^ufw status|^firewall-cmd --state/],
  owns: /^file:\/etc\/(?:ufw|firewalld)\/|^kernel:firewall$/,
  tools: [
    {
      programs: 'ufw firewall-cmd firewall-offline-cmd',
      others: 'firewalld nftables',
      changes:
        /^file:\/etc\/(?:ufw|firewalld|default\/ufw)|^kernel:firewall$|^sysctl:net\.ipv[46]\.(?:conf|icmp|ip_forward|tcp_s)/,
      reads: /^(?:status|--state)\b/,
    },
    { others: 'nft iptables ip6tables iptables-restore ip6tables-restore', changes: /^kernel:firewall$/ },
  ],
  state: script(import.meta.url, 'state.sh'),
  affects: 'Clients on the network, on ports that are opened later',
  tell: tellFirewall,
  turnedOffBy: [{ command: /^ufw (--force )?(disable|reset)/i }],
  queries: [
    ['firewall-cmd', /^(?: ?--(?:state|permanent|(?:list|get|info|query)-[\w-]+(?:=\S+)?|zone=\w+))+$/],
    ['ufw', /^(?:status(?: \w+)?|show \w+)$/],
  ],
  takeOneRule: ['iptables', 'ip6tables', 'nft', 'ufw'],
  stages: { access: /ufw|firewall|nftables/i },
  validators: [validator('firewall-offline-cmd --check-config', /^\/etc\/firewalld\//)],
  activate: {
    when: /^file:\/etc\/firewalld\//,
    script: '! systemctl -q is-active firewalld || firewall-cmd -q --reload',
  },
  beforeEnabling: { ufw: script(import.meta.url, 'ufw.sh'), firewalld: FIREWALLD },
  probes: [
    unitWorks('ufw', 'ufw status', /^Status: active/m, [{ step: 'service', name: 'ufw', state: 'enabled' }]),
    switchWorks,
    unitWorks('firewalld', 'firewall-cmd --state', /^running/m),
  ],
  guards: [portsListening, portsReachable],
  prerequisites: [flowsKnown],
  precautions: [rangesOpened],
  remedies: [installedWithCare, switchedOnWithCare, enabledWithCare('firewalld')],
};
