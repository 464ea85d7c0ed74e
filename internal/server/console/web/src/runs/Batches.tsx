import { useMemo, useState } from 'react';
import { isFile } from '../api/files';
import { isObject, type Json } from '../api/json';
import type { Report, Step } from '../api/types';
import { Badge, StatusBadge, toneOf } from '../ui/badges';
import { DataTable } from '../ui/DataTable';
import { Card } from '../ui/layout';
import { useFirst } from '../ui/lists';
import { useTexts as useCommonTexts } from '../ui/texts';
import { cellsOf, columnsOf } from '../ui/ValueView';
import { batchesOf, type Batch } from './batchItems';
import { useTexts } from './texts';

const statusColumn = 1;
/** Values with more fields than this get one column between them. */
const mostFields = 30;

/** What became of each item of a run's loops. */
export function Batches({ report }: { report: Report }) {
  const [batches, more] = useFirst(
    useMemo(() => batchesOf(report), [report]),
    3,
  );
  return (
    <>
      {batches.map((batch) => (
        <Items key={batch.path} batch={batch} report={report} />
      ))}
      {more}
    </>
  );
}

/** Lays out one value of each item: a column for each field if they are all objects, or else one for the whole. */
function spread(values: Json[], whole: string, prefix: string) {
  const objects = values.map((value) => (isObject(value) && !isFile(value) ? value : null));
  const fields = columnsOf(objects, []);
  if (fields.length > mostFields || values.some((value, i) => value !== objects[i])) {
    return { headings: [whole], cells: values.map((value) => [value]) };
  }
  return { headings: fields.map((name) => prefix + name), cells: objects.map((object) => cellsOf(object, fields)) };
}

function useItemTable(items: Step[]) {
  const t = useTexts();
  const common = useCommonTexts();
  return useMemo(() => {
    const errors = spread(
      items.map((item) => item.error?.message ?? null),
      t.error,
      '',
    );
    const inputs = spread(
      items.map((item) => item.input),
      t.input,
      '',
    );
    const outputs = spread(
      items.map((item) => item.output),
      t.output,
      `${t.output}: `,
    );
    const rows = spread(
      items.map((item) => item.row?.replace(/^(.*), row (\d+)$/s, (_, file: string, row: string) => t.rowOfFile(file, row)) ?? null),
      t.row,
      '',
    );
    const parts = [rows, inputs, errors, outputs];
    return {
      headings: [t.item, t.status, ...parts.flatMap((part) => part.headings)],
      rows: items.map((item, i) => [
        item.id,
        item.undone ? t.undone : common.status[item.status],
        ...parts.flatMap((part) => part.cells[i] ?? []),
      ]),
    };
  }, [items, t, common]);
}

function Items({ batch, report }: { batch: Batch; report: Report }) {
  const t = useTexts();
  const common = useCommonTexts();
  const [wantsFailed, setWantsFailed] = useState(false);
  const byStatus = useMemo(() => Map.groupBy(batch.items, (item) => item.status), [batch]);
  const failed = byStatus.get('failed');
  const table = useItemTable(wantsFailed && failed ? failed : batch.items);
  const drawStatus = ([id]: Json[]) => {
    const item = batch.items.find((step) => step.id === id);
    return item && !item.undone ? <StatusBadge status={item.status} /> : undefined;
  };
  const filter = failed && byStatus.size > 1 && (
    <label className="row small">
      <input type="checkbox" checked={wantsFailed} onChange={(e) => setWantsFailed(e.currentTarget.checked)} />
      {t.onlyFailed}
    </label>
  );
  return (
    <Card title={t.itemsOf(batch.path)} actions={filter}>
      <div className="row">
        {[...byStatus].map(([status, items]) => (
          <Badge key={status} tone={toneOf(status)}>
            {t.tally(common.status[status], items.length)}
          </Badge>
        ))}
      </div>
      <DataTable name="items" stacks {...table} drawCell={(row, column) => (column === statusColumn ? drawStatus(row) : undefined)} />
      {report.status !== 'succeeded' && <p className="muted small">{t.unlistedItems}</p>}
    </Card>
  );
}
