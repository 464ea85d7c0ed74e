// The parts of the HTTP API that the console reads; GET /openapi.json describes them all.
import type { Json, JsonObject } from './json';

export type Power = 'run' | 'chat' | 'act_as' | 'approve' | 'edit' | 'admin';

export interface Identity {
  caller: string;
  user?: string;
  owner: boolean;
  can: Power[];
  may_edit?: boolean;
  rate_limit?: Rate;
}

export interface Rate {
  calls: number;
  per_ms: number;
}

export interface Failure {
  code: string;
  message: string;
}

export interface Finding {
  file: string;
  line: number;
  column: number;
  severity: 'error' | 'warning';
  rule: string;
  message: string;
  hint: string;
}

export interface Problem {
  error: Failure;
  diagnostics?: Finding[];
}

export interface Schema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  enum?: Json[];
  format?: string;
  pattern?: string;
  const?: Json;
  minimum?: Json;
  maximum?: Json;
  exclusiveMinimum?: Json;
  exclusiveMaximum?: Json;
  multipleOf?: Json;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  default?: Json;
  examples?: Json[];
  allOf?: Schema[];
  $ref?: string;
  definitions?: Record<string, Schema>;
  'x-sensitive'?: boolean;
}

export interface SkillSummary {
  id: string;
  version: string;
  description: string;
  effect: 'read' | 'write';
  ready: boolean;
  reason?: string;
  broken?: boolean;
  hidden?: boolean;
  deprecated?: string;
  file: string;
}

export interface SkillPage {
  skills: SkillSummary[];
  next?: string;
}

export interface SkillDetail extends SkillSummary {
  title?: string;
  owner?: string;
  handler: string;
  keywords: string[];
  examples: string[];
  phrases: string[];
  uses: string[];
  input: Schema | null;
  output: Schema | null;
  signature: string;
  rules: Rules;
  /** Sent with a call, which is refused if what the skill does has changed since. */
  pin: string;
}

/** What can stop a call. Expressions are given only to those who may read cards. */
export interface Rules {
  checks: { verdict: 'fail' | 'warn'; if?: string; message?: string }[];
  approval?: { always: boolean; if?: string; by?: string[]; expires_ms?: number; escalate_after_ms?: number; escalate_to?: string[] };
  steps_ask?: boolean;
}

export interface Candidate {
  id: string;
  score: number;
  why: string;
}

export interface Ranking {
  candidates: Candidate[];
  warnings?: string[];
}

export interface DiagramNode {
  path: string;
  name: string;
  role: 'step' | 'dependency' | 'fallback' | 'undo' | 'used';
  skill?: string;
  value?: string;
  wait?: 'event' | 'time';
  arguments?: { name: string; text: string; invented?: boolean }[];
  if?: string;
  for_each?: string;
  writes: boolean;
  approval?: boolean;
  after?: string[];
  same_as?: string;
  children?: DiagramNode[];
}

export interface Diagram {
  nodes: DiagramNode[] | null;
}

export interface Tokens {
  model_calls: number;
  input_tokens: number;
  output_tokens: number;
}

export type Status = 'pending' | 'running' | 'waiting' | 'succeeded' | 'failed' | 'skipped' | 'cancelled';

export interface Step {
  id: string;
  skill: string;
  version: string;
  effect?: 'read' | 'write';
  status: Status;
  input: Json;
  output: Json;
  error: Failure | null;
  attempts: number;
  cached: boolean;
  degraded: boolean;
  started_ms: number;
  duration_ms: number;
  warnings?: string[];
  /** For an item of a spreadsheet that failed, as in "orders.csv, row 7". */
  row?: string;
  reason?: string;
  wrote?: boolean;
  undone?: boolean;
}

/** A value of a write that a model chose, and that is not in the request. */
export interface Invented {
  step: string;
  name: string;
}

export interface PlannedWrite {
  step: string;
  skill: string;
  input: JsonObject;
  text: string;
  warnings?: string[];
}

export interface Prompt {
  step: string;
  kind: 'confirmation' | 'approval' | 'choice' | 'outcome' | 'event' | 'time';
  event?: string;
  key?: string;
  until?: string;
  escalated_to?: string[];
  skill?: string;
  input?: Json;
  message?: string;
  facts?: JsonObject;
  by?: string[];
  choices?: Json[];
  /** The argument of skill that is worked out from the choice. */
  argument?: string;
  writes?: PlannedWrite[];
  plan?: JsonObject;
  invented?: Invented[];
  unmet?: string[];
  digest: string;
}

export interface Run {
  run_id: string;
  status: Status | 'question' | 'no_skill';
  output: Json;
  answer: string;
  error: Failure | null;
  warnings: string[];
  usage: Tokens;
  steps: Step[];
  waiting?: Prompt[];
  standing?: string[];
  undone?: boolean;
  question?: string;
  reason?: string;
}

export interface Exchange {
  purpose: string;
  model?: string;
  request: { System: string; Messages: { Role: string; Text: string }[] | null };
  answer: string;
  error?: string;
  usage: Tokens;
}

export interface Attempt {
  step: string;
  number: number;
  duration_ms: number;
  error: Failure | null;
}

/** What the server would let this caller do with a run. */
export interface Offers {
  cancel: boolean;
  resume: boolean;
  retry: boolean;
  files: boolean;
  /** The steps whose writes can be reversed. */
  undo: string[];
  /** The digests of the questions that can be answered. */
  answer: string[];
  /** By step, the schema of each awaited event that can be sent. */
  send: Record<string, Schema>;
  cancelling: boolean;
  denied: boolean;
}

/** A run as the journal tells it. */
export interface Report extends Run {
  title: string;
  caller: string;
  user?: string;
  session?: string;
  trace_id: string;
  started: string;
  duration_ms: number;
  /** The part of that for which it had ended, until it was taken up again. */
  idle_ms?: number;
  /** One for each batch in which an item failed or was refused. */
  batches?: object[];
  held: boolean;
  offers: Offers;
  /** The column orders of the tables in its values. */
  columns: string[][];
  /** Sent with an action, which is refused if the run has changed since. */
  state: string;
  /** The writes of a failed run that may have done their work. */
  broken?: Prompt[];
  /** The paths of the items of batches whose condition was false. They have no steps. */
  skipped_items?: string[];
  input?: JsonObject;
  plans?: JsonObject[];
  planning?: { request: string; planned_by: string; candidates?: Candidate[]; exchanges?: Exchange[] };
  attempts?: Attempt[];
  exchanges?: Exchange[];
  answers?: {
    action: 'approve' | 'deny' | 'choose' | 'happened' | 'not_happened' | 'cancel' | 'undo';
    step?: string;
    by?: string;
    user?: string;
    reason?: string;
    at_ms: number;
  }[];
}

export interface RunSummary {
  run_id: string;
  status: Status;
  started: string;
  ended?: string;
  title: string;
  caller: string;
  user?: string;
  waits?: { kind: Prompt['kind']; event?: string; key?: string; until?: string; count: number };
  input_words?: string;
  failed_items?: number;
  /** Those of failed_items that a quota refused. */
  over_quota_items?: number;
  /** Those that once_per refused. */
  duplicate_items?: number;
  /** Those of duplicate_items whose input differs from the earlier call's. */
  changed_items?: number;
  denied?: boolean;
  undone?: boolean;
}

export interface Schedule {
  name: string;
  skill: string;
  cron: string;
  timezone: string;
  calendar?: string;
  next?: string;
  problem?: string;
  last?: RunSummary;
}

export interface RunListing {
  runs: RunSummary[];
  next?: string;
}

export interface RunGraphs {
  graphs: (Diagram & { under: string })[];
}

export interface DomainListing {
  domains: { name: string; description: string; skills: number }[];
  skills: number;
}

export interface CardFindings {
  findings: (Finding & { skill: string; version: string })[];
}

export interface Usage {
  skill: string;
  version: string;
  start?: string;
  calls: number;
  failures: number;
  cache_hits: number;
  p50_ms: number;
  p95_ms: number;
  input_tokens: number;
  output_tokens: number;
  last_used: string;
}

export interface Overview {
  total: Usage | null;
  skills: Usage[];
  more: number;
  series: Usage[];
}

export interface Rollout {
  id: string;
  version: string;
  state: 'canary' | 'promoted' | 'rolled_back' | 'sole';
  percent: number;
  previous?: string;
  calls: number;
  successes: number;
  min_calls: number;
  min_success: number;
}

export interface UnusedPage {
  unused: { id: string; version: string; owner?: string; last_used: string | null }[];
  more: number;
}
