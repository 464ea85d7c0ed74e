import { ArrowDown, ArrowUp, ChevronLeft, ChevronRight, Download } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { downloadTable, isFile, type TableFormat } from '../api/files';
import { useAction } from '../api/hooks';
import { plain, type Json } from '../api/json';
import { Button } from './controls';
import { ErrorNotice } from './feedback';
import { FileDownload } from './FileDownload';
import { useFormat } from './format';
import { SearchBox } from './lists';
import { useTexts } from './texts';
import './values.css';

const pageSize = 25;
/** A longer cell is folded. */
const cellGlimpse = 120;

interface Props {
  /** Names the table, and its downloads. */
  name: string;
  headings: string[];
  /** Each row has one value for each heading. */
  rows: Json[][];
  /** Draws a cell in its own way, unless it returns undefined. */
  drawCell?: (row: Json[], column: number) => ReactNode;
  /** Stands beside the downloads. */
  actions?: ReactNode;
  /** On a narrow screen, puts each row's cells under each other. */
  stacks?: boolean;
}

interface Sorting {
  column: number;
  direction: 1 | -1;
}

const isNumber = (value: Json) => typeof value === 'number' || JSON.isRawJSON(value);

const cellText = (value: Json = null) => (value === null ? '' : plain(value));

function sorted(rows: Json[][], { column, direction }: Sorting, locale: string) {
  const collator = new Intl.Collator(locale, { numeric: true });
  const compare = (a: Json = null, b: Json = null) =>
    (isNumber(a) && isNumber(b) && Number(plain(a)) - Number(plain(b))) || collator.compare(cellText(a), cellText(b));
  return rows.toSorted((a, b) => direction * compare(a[column], b[column]));
}

/** Rows that can be searched, sorted and downloaded. It draws one page of them, and a download has all that match. */
export function DataTable({ name, headings, rows, drawCell, actions, stacks }: Props) {
  const t = useTexts();
  const { locale, count } = useFormat();
  const [words, setWords] = useState('');
  const [sorting, setSorting] = useState<Sorting>();
  const [wantedPage, setPage] = useState(0);
  const chosen = useMemo(() => {
    const sought = words.trim().toLowerCase();
    const matching = sought ? rows.filter((row) => row.some((cell) => cellText(cell).toLowerCase().includes(sought))) : rows;
    return sorting ? sorted(matching, sorting, locale) : matching;
  }, [rows, words, sorting, locale]);
  // A search that is under way stays in sight, even if the rows have become few.
  const isLong = rows.length > pageSize || words !== '';
  const lastPage = Math.max(Math.ceil(chosen.length / pageSize) - 1, 0);
  const page = Math.min(wantedPage, lastPage);
  const first = page * pageSize;
  const shown = chosen.slice(first, first + pageSize);
  const alignments = headings.map((_, column) => (shown.some((row) => isNumber(row[column] ?? null)) ? 'number' : undefined));

  const search = (text: string) => {
    setWords(text);
    setPage(0);
  };
  const sortBy = (column: number) => {
    const isSorted = sorting?.column === column;
    setSorting(isSorted && sorting.direction < 0 ? undefined : { column, direction: isSorted ? -1 : 1 });
    setPage(0);
  };
  return (
    <div className="stack tight">
      <div className="row data-table-tools">
        {isLong ? (
          <SearchBox label={t.findRows} value={words} onChange={search} />
        ) : (
          <span className="grow muted small">{t.rowCount(rows.length)}</span>
        )}
        <span className="row">
          {actions}
          <Downloads name={name} headings={headings} rows={chosen} />
        </span>
      </div>
      <div className={stacks ? 'data-table stacks' : 'data-table'} role="group" aria-label={name} tabIndex={0}>
        <table>
          <thead>
            <tr>
              {headings.map((heading, column) => (
                <Heading
                  key={column}
                  text={heading}
                  className={alignments[column]}
                  direction={sorting?.column === column ? sorting.direction : undefined}
                  onClick={() => sortBy(column)}
                />
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, i) => (
              <tr key={first + i}>
                {row.map((cell, column) => (
                  <td key={column} className={alignments[column]} data-heading={headings[column]}>
                    {drawCell?.(row, column) ?? <Cell value={cell} />}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {isLong && (
        <div className="row data-table-tools">
          <span className="muted small">
            {lastPage > 0 ? t.rowRange(count(first + 1), count(first + shown.length), count(chosen.length)) : t.rowCount(chosen.length)}
          </span>
          <Button kind="quiet" repeats icon={ChevronLeft} label={t.previousPage} disabled={page === 0} onClick={() => setPage(page - 1)} />
          <Button
            kind="quiet"
            repeats
            icon={ChevronRight}
            label={t.nextPage}
            disabled={page === lastPage}
            onClick={() => setPage(page + 1)}
          />
        </div>
      )}
    </div>
  );
}

function Heading({ text, className, direction, onClick }: { text: string; className?: string; direction?: 1 | -1; onClick: () => void }) {
  const t = useTexts();
  return (
    <th className={className} aria-sort={direction && (direction > 0 ? 'ascending' : 'descending')}>
      <button type="button" title={t.sort} onClick={onClick}>
        {text}
        {direction && (direction > 0 ? <ArrowUp /> : <ArrowDown />)}
      </button>
    </th>
  );
}

function Cell({ value }: { value: Json }) {
  const [opened, setOpened] = useState(false);
  if (isFile(value)) return <FileDownload file={value} />;
  const text = cellText(value);
  if (text.length <= cellGlimpse) return <div className="data-cell">{text}</div>;
  return (
    <details className="data-cell" onToggle={(event) => setOpened(event.currentTarget.open)}>
      <summary>{opened ? text : `${text.slice(0, cellGlimpse)}…`}</summary>
    </details>
  );
}

function Downloads({ name, headings, rows }: Pick<Props, 'name' | 'headings' | 'rows'>) {
  const t = useTexts();
  const action = useAction();
  const button = (format: TableFormat, title: string) => (
    <Button
      kind="quiet"
      icon={Download}
      label={t.downloadAs(title)}
      disabled={action.busy}
      onClick={() => action.run(() => downloadTable(name, format, headings, rows))}
    >
      {title}
    </Button>
  );
  return (
    <>
      {button('csv', 'CSV')}
      {button('xlsx', 'Excel')}
      <ErrorNotice error={action.error} />
    </>
  );
}
