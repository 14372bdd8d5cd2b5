/** The messages between the service and the process of one run or report. */
import type { RunOptions } from '../../journal/events.js';
import type { Question } from '../../model/calls.js';
import type { Model, ModelInfo } from '../../model/model.js';

export interface Address {
  configFile: string;
  target: string;
  /** Where it is not the one that the config gives the target. */
  skill?: string;
}

export interface Job extends Address {
  options: RunOptions;
}

export interface ReportJob extends Address {
  run: number;
  format: string;
}

export interface Report {
  fileName: string;
  body: Uint8Array<ArrayBuffer>;
  warnings: string[];
}

export type ReportAnswer = Report | { failure: string; cure?: string };

export type ModelCalls = Pick<Model, 'countTokens' | 'complete'> & {
  info: (nothing: undefined, signal: AbortSignal) => Promise<ModelInfo>;
};

export type FromRun = Question | { type: 'failed'; message: string };
