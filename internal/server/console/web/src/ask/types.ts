// The chat routes of the HTTP API; GET /openapi.json describes them in full.
import type { FileValue } from '../api/files';
import type { Failure, Prompt, Status, Tokens } from '../api/types';

/** What the journal has in place of a secret or a sensitive value. What holds it cannot be sent again. */
export const mask = '***';

export interface Assistant {
  id: string;
  title?: string;
  description: string;
  examples: string[];
  ready: boolean;
  reason?: string;
}

export interface AssistantListing {
  assistants: Assistant[];
  ideas: { skill: string; requests: string[] }[];
}

export interface Question extends Pick<Prompt, 'writes' | 'choices' | 'skill' | 'argument' | 'invented' | 'unmet'> {
  id: string;
  kind: 'confirmation' | 'choice';
  expires: string;
}

export interface Answer {
  question: string;
  approve?: boolean;
  /** Counts from 1. */
  choose?: number;
}

/** What the person sends: a message, perhaps with files, or the press of a button. */
export interface Saying {
  message?: string;
  files?: FileValue[];
  answer?: Answer;
}

export interface Reply {
  status: 'replied' | 'waiting' | 'failed';
  reply: string;
  question?: Question;
  error?: Failure;
  files?: FileValue[];
  runs: string[];
  /** Those that the turn left waiting for staff, an event or a time. */
  left_waiting?: string[];
  warnings: string[];
  usage: Tokens;
}

/** It has no reply and no mark while it is under way, or if it was cut off. */
export interface Turn extends Saying {
  reply?: Reply;
  mark?: string;
}

export interface Conversation {
  agent?: string;
  turns: Turn[];
  /** The one that is waiting. */
  question?: Question;
  under_way?: boolean;
}

export interface ConversationPage {
  conversations: { session: string; agent?: string; title: string; changed: string }[];
  next?: string;
}

export interface StepProgress {
  id: string;
  title: string;
  status: Status;
}

export type TurnEvent =
  | { type: 'text'; text: string }
  | { type: 'step'; step: StepProgress }
  | { type: 'reply'; reply: Reply; mark: string }
  | { type: 'error'; error: Failure; status: number };

export interface Passage {
  kind: 'prefix' | 'message' | 'answer' | 'results' | 'note';
  text: string;
}
