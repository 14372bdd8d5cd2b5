/** All that a skill may import from stigwright. Another package imports it as `stigwright/sdk`. */
export type * from './skill.js';
export { SEVERITIES } from './skill.js';
export type { Schema } from './model/model.js';
export { Outage, Refusal, messageOf } from './errors.js';
export { badSettings, parseConfig } from './settings.js';
export { unjournalledNotes } from './journal/notes.js';
export { untilAborted } from './support/abort.js';
export { asset } from './support/assets.js';
export { sha256 } from './support/digest.js';
export { replaceFile } from './support/files.js';
export { groupBy } from './support/group.js';
export { type Finished, commandConfig, execute } from './support/process.js';
export { isNeverShown, isSecretFile } from './support/secrets/files.js';
export { REDACTED, findSecrets, holdsSecret, maskSpans, redact } from './support/secrets/redact.js';
export { count, decodeText, oneLine, printable } from './support/text.js';

// For a skill's own commands.
export { type Reporting, reporting } from './cli/flags.js';
export type { Host } from './cli/host.js';
export { EXIT, columns, indent, note, print, report } from './cli/output.js';
export type { SkillModule } from './cli/skills.js';
export { confirm, onTerminal, readLine } from './cli/terminal.js';
export type { Target } from './cli/target.js';
export { projectPath } from './gitlab/config.js';
export type { Offer } from './gitlab/merge-request.js';
export { credentialOr } from './support/credential.js';
export type { Reach } from './service/units/drop-ins.js';

// For a skill's own report formats.
export { DUE_DAYS } from './evidence/config.js';
export { postMortem } from './evidence/post-mortem.js';
export type { RunRecord, Standing } from './evidence/record.js';
export type { Exporter, Exporting, Imported, Reporter, Written } from './evidence/reporter.js';
export { FORCE, formatFor, kindOfReport, lacksReceipt, saveReport } from './evidence/save.js';
export { qualifiers } from './journal/strength.js';
export { type Answer, daySchema, digestOfText, statusNamed } from './journal/answer.js';
export { dutyFor } from './standing/grades.js';
export { rulesByItem } from './standing/items.js';
export type { RuleStanding } from './standing/standing.js';
export { CATS, answerText, evidenceText, unusedAnswerText } from './standing/words.js';
export type { ChangeSet } from './journal/change-set.js';
export type { Entry } from './journal/events.js';
export { type Attempt, type ItemRecord, type Run, type State, failing, isOpen } from './journal/state.js';

// The harness itself, which the lab, `doctor` and `export` drive. These may change with any release.
export { collect } from './changes/collect.js';
export { stopSignal } from './cli/parts.js';
export { size, someOf } from './support/words.js';
export { readPrivateKey } from './evidence/key.js';
export { openBlobs } from './journal/blobs.js';
export { fold } from './journal/fold.js';
export { Journal } from './journal/store.js';
export { withLock } from './loop/lock.js';
export { abandon } from './loop/operations.js';
export { RECENT_MS, inUse } from './loop/use.js';
export { checkModel } from './model/check.js';
export { openModel } from './model/open.js';
export { knownModel, modelsFolder, readManifest } from './model/weights/manifest.js';
export { packagePath } from './support/assets.js';
export { dayOf } from './support/clock.js';
