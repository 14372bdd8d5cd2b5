export { gates } from './gates.js';
export type { Gate } from './gates.js';
export { readHeartbeat } from './heartbeat.js';
export { withLock } from './lock.js';
export { abandon, approve, lift, reject, reopen, requestStop, retireLesson } from './operations.js';
export type { Parts, PlannedItem, RunResult, UndoResult } from './parts.js';
export { run } from './run.js';
export { scan } from './scan.js';
export { rollback, undo } from './undo.js';
