import { X } from 'lucide-react';
import { useId } from 'react';
import { withQuery } from '../api/client';
import { useResource, useSettled } from '../api/hooks';
import type { SkillPage } from '../api/types';
import type { Query } from '../router';
import { useFormat } from '../ui/format';
import { FilterBox, setFilter } from '../ui/lists';
import { useTexts } from './texts';

/** These take a whole value, and come from links. */
const exactFilters = ['title', 'caller', 'user', 'session'] as const;
const bounds = ['since', 'until'] as const;
const filters = ['status', 'problems', 'match', 'skill', ...bounds, ...exactFilters];

const isDate = (text: string) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));

/** The moment at which a day begins in the browser's zone, or the one some days later. */
function startOfDay(date: string, later: number) {
  const day = new Date(`${date}T00:00`);
  day.setDate(day.getDate() + later);
  return day.toISOString();
}

/** The address's filters as the server takes them. To a person, a range of dates includes its last day. */
export function serverFilters(query: URLSearchParams): Query {
  const chosen = Object.fromEntries(filters.map((name) => [name, query.get(name)?.trim() ?? '']));
  const { since = '', until = '' } = chosen;
  return { ...chosen, since: isDate(since) ? startOfDay(since, 0) : since, until: isDate(until) ? startOfDay(until, 1) : until };
}

export function RunFilters({ query }: { query: URLSearchParams }) {
  const t = useTexts();
  const valueOf = (name: string) => query.get(name) ?? '';
  const format = useFormat();
  const inWords = (bound: string) => (/^\d{4}-/.test(bound) && Date.parse(bound) ? format.time(bound) : bound);
  const chips = [
    { name: 'problems', label: '', text: valueOf('problems') === 'true' && t.withProblems },
    ...exactFilters.map((name) => ({ name, label: t.filters[name], text: valueOf(name) })),
    ...bounds.map((name) => ({ name, label: t.filters[name], text: !isDate(valueOf(name)) && inWords(valueOf(name)) })),
  ].filter(({ text }) => text);
  return (
    <div className="row run-filters">
      <FilterBox name="match" label={t.search} />
      <SkillFilter typed={valueOf('skill')} />
      {bounds.map((name) => (
        <label key={name} className="muted small">
          {t.filters[name]}
          <input
            type="date"
            max="9998-12-31"
            value={isDate(valueOf(name)) ? valueOf(name) : ''}
            onChange={(e) => setFilter(name, e.currentTarget.value)}
          />
        </label>
      ))}
      {chips.map(({ name, label, text }) => (
        <button key={name} className="chip" title={t.removeFilter} onClick={() => setFilter(name, '')}>
          {label && <span className="muted">{label}</span>} {text} <X />
        </button>
      ))}
    </div>
  );
}

/** The filter takes a whole id, so ids are suggested for what has been typed. */
function SkillFilter({ typed }: { typed: string }) {
  const t = useTexts();
  const list = useId();
  const match = useSettled(typed.trim());
  const found = useResource<SkillPage>(match ? withQuery('/v1/skills', { match, limit: 10 }) : null, { keep: true }).data;
  return (
    <>
      <FilterBox name="skill" label={t.calledSkill} list={list} />
      <datalist id={list}>
        {[...new Set(found?.skills.map(({ id }) => id))].map((id) => (
          <option key={id} value={id} />
        ))}
      </datalist>
    </>
  );
}
