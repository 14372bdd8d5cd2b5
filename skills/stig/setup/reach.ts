import { dirname } from 'node:path';
import { type Reach, parseConfig } from '../../../appliance/sdk.js';
import { stigConfig } from '../config.js';
import { locate } from '../host/ssh/credentials.js';

export function reachOf(table: unknown, configFile: string): Reach {
  const { ssh, vm } = parseConfig(stigConfig, table, configFile, 'stig');
  const ways = [ssh, ...(vm?.ssh ? [vm.ssh] : [])].map((end) => [...(end.jump ?? []), end]);
  const files = ways.flat().flatMap(({ key, passphrase_file }) => [key, passphrase_file]);
  return {
    hosts: ways.flatMap(([first]) => first?.host ?? []),
    secrets: [...files, ssh.sudo_password_file].flatMap((path) => (path ? locate(dirname(configFile), path) : [])),
  };
}
