// What has been entered in a form, as a tree beside that of its fields. A field that nobody has touched has no draft.
import { isFile, type FileValue } from '../api/files';
import { isObject, type Json, type JsonObject } from '../api/json';
import { canSpell, inputOf, readText, takesRows, textOf, type ListField, type ObjectField, type Reading, type SchemaField } from './fields';

export type Draft =
  | { kind: 'text'; text: string }
  | { kind: 'object'; parts: Map<string, Draft | undefined> }
  | { kind: 'list'; items: Item[] }
  | { kind: 'uploading'; name: string }
  | { kind: 'file'; file: FileValue; settings?: Draft }
  /** A value that was given as JSON, and that no field can spell. It is sent as it is, until its field is typed in. */
  | { kind: 'kept'; value: Json };

export interface Item {
  /** Stays with the item when others are removed. */
  key: number;
  draft?: Draft;
}

/** A longer list is kept as it was given, rather than drawn as fields. */
const mostItems = 50;

/** How to read a file as rows, where the server cannot tell. */
export const tableSettings = inputOf({
  properties: {
    sheet: { type: 'string' },
    encoding: { type: 'string', examples: ['gbk'] },
    dates: { enum: ['DMY', 'MDY', 'YMD'] },
    decimal: { enum: ['.', ','] },
    delimiter: { type: 'string' },
    header_row: { type: 'integer' },
    last_row: { type: 'integer' },
    later_rows: { enum: ['skip'] },
    hidden_rows: { enum: ['include', 'skip'] },
    totals: { enum: ['include', 'skip'] },
  },
});

export const partNamed = (field: ObjectField, name: string) => field.parts.find((part) => part.name === name);

/** The draft that reads as exactly this value. */
export function draftOf(field: SchemaField | undefined, value: Json): Draft {
  const kept: Draft = { kind: 'kept', value };
  if (!field) return kept;
  if (isFile(value) && (field.kind === 'file' || takesRows(field))) return { kind: 'file', file: value };
  switch (field.kind) {
    case 'file':
      return kept;
    case 'object':
      return isObject(value) && Object.keys(value).length > 0 ? objectDraft(field, value) : kept;
    case 'list':
      return listDraft(field, value) ?? kept;
    default:
      return canSpell(field, value) ? { kind: 'text', text: textOf(field, value) } : kept;
  }
}

export const objectDraft = (field: ObjectField, object: JsonObject): Draft => ({
  kind: 'object',
  parts: new Map(Object.entries(object).map(([name, value]) => [name, draftOf(partNamed(field, name), value)])),
});

function listDraft(field: ListField, value: Json): Draft | undefined {
  if (Array.isArray(value) && value.length > 0 && value.length <= mostItems) {
    return { kind: 'list', items: value.map((item, key) => ({ key, draft: draftOf(field.item, item) })) };
  }
  const { file = null, ...settings } = isObject(value) && takesRows(field) ? value : {};
  return isFile(file) ? { kind: 'file', file, settings: objectDraft(tableSettings, settings) } : undefined;
}

/** The value of a draft, or its first fault; undefined if it is empty, and so left out. */
export function readDraft(field: SchemaField | undefined, draft: Draft | undefined): Reading | undefined {
  switch (draft?.kind) {
    case undefined:
      return undefined;
    case 'kept':
      return { value: draft.value };
    case 'uploading':
      return { fault: 'uploading' };
    case 'file':
      return readFile(draft.file, draft.settings);
    case 'text':
      return field && 'choices' in field && draft.text !== '' ? readText(field, draft.text) : undefined;
    case 'list':
      return field?.kind === 'list' ? readList(field, draft.items) : undefined;
    case 'object':
      return field?.kind === 'object' && [...draft.parts].some(([name, part]) => readDraft(partNamed(field, name), part))
        ? readParts(field, draft)
        : undefined;
  }
}

function readFile(file: FileValue, draft: Draft | undefined): Reading {
  const settings = readDraft(tableSettings, draft);
  if (settings?.fault) return settings;
  return { value: settings && isObject(settings.value) ? { file, ...settings.value } : file };
}

function readList(field: ListField, items: Item[]): Reading | undefined {
  const values: Json[] = [];
  for (const item of items) {
    const read = readDraft(field.item, item.draft);
    if (read?.fault) return read;
    if (read) values.push(read.value);
  }
  return values.length > 0 ? { value: values } : undefined;
}

/**
 * Reads an object that is to be sent. An object that it must have is sent even if it is empty.
 * A list is not, as a write could take it to mean "remove all".
 */
export function readParts(field: ObjectField, draft: Draft | undefined): Reading {
  const parts = draft?.kind === 'object' ? draft.parts : new Map<string, Draft>();
  const entries: [string, Json][] = [];
  for (const name of new Set([...field.parts.map((part) => part.name), ...parts.keys()])) {
    const part = partNamed(field, name);
    const isNeededObject = part?.kind === 'object' && part.required && part.schema.default === undefined;
    const read = readDraft(part, parts.get(name)) ?? (isNeededObject ? readParts(part, undefined) : undefined);
    if (read?.fault) return read;
    if (read) entries.push([name, read.value]);
  }
  return { value: Object.fromEntries(entries) };
}

/** The first of the schema's examples, or an object of those of its parts; undefined if it has none. */
export function exampleOf(field: SchemaField): Json | undefined {
  const [own] = field.schema.examples ?? [];
  if (own !== undefined || field.kind !== 'object') return own;
  const entries = field.parts.flatMap((part) => {
    const example = exampleOf(part);
    return example === undefined ? [] : [[part.name, example] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
