import type { Service } from '../web/http/context.js';

export const writeReport: Service['report'] = () => Promise.reject(new Error('No report format is offered'));
