/** Modes, owners and links, whatever the file is for. */
import type { Subsystem } from '../subsystem.js';
import { fileAccess } from './access.js';
import { fileAttributes } from './attributes.js';
import { newFiles } from './new-files.js';
import { ownerExists } from './owners.js';
import { sharedFolders } from './sticky.js';
import { realFiles } from './probe.js';

export const files: Subsystem = {
  name: 'files',
  owns: /^file:\/etc\/(?:passwd|group)$/,
  prerequisites: [ownerExists],
  probes: [realFiles],
  guards: [fileAccess, fileAttributes, newFiles, sharedFolders],
};
