import { useEffect, useMemo, useRef } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Usage } from '../api/types';
import { theme } from '../preferences';
import { go } from '../router';
import { useStore } from '../store';
import { useFormat } from '../ui/format';
import { Card } from '../ui/layout';
import { problemRuns } from './Failures';
import { useTexts } from './texts';

interface Line {
  label: string;
  colour: string;
  values: (number | null)[];
  dashed?: boolean;
}

interface Chart {
  title: string;
  times: number[];
  lines: Line[];
  /** Counts are whole numbers, and are drawn as bars where there is one line. */
  counts?: boolean;
  /** The address to which a click leads, on a point that is above zero. */
  linkAt?: (time: number) => string;
}

/** These stand out on both themes. */
const colours = ['#6366f1', '#0d9488', '#d97706', '#db2777', '#0284c7', '#65a30d'];
const errorColour = '#e5484d';
const height = 190;
const wholeSteps = Array.from({ length: 12 }, (_, power) => [1, 2, 5].map((n) => n * 10 ** power)).flat();

/** Calls, errors and latency over the last so many points of so many seconds, with a line for each version. */
export default function Plots({ series, skill, seconds, points }: { series: Usage[]; skill: string; seconds: number; points: number }) {
  const t = useTexts();
  const charts = useMemo((): Chart[] => {
    const startOf = (usage: Usage) => Date.parse(usage.start ?? '') / 1000;
    const last = series.reduce((end, usage) => Math.max(end, startOf(usage)), Math.floor(Date.now() / 1000 / seconds) * seconds);
    const times = Array.from({ length: points + 1 }, (_, i) => last - (points - i) * seconds);
    const versions = [...Map.groupBy(series, ({ version }) => version)];
    const lines = (name: string, read: (usage?: Usage) => number | null, alone?: string, dashed?: boolean) =>
      versions.map(([version, rows], i): Line => {
        const byTime = new Map(rows.map((usage) => [startOf(usage), usage]));
        const colour = (versions.length === 1 ? alone : undefined) ?? colours[i % colours.length] ?? '';
        return { label: [version, name].filter(Boolean).join(' '), colour, dashed, values: times.map((time) => read(byTime.get(time))) };
      });
    const moment = (time: number) => new Date(time * 1000).toISOString();
    const linkAt = (time: number) => problemRuns(skill, moment(time), moment(time + seconds));
    return [
      { title: t.calls, times, counts: true, lines: lines(t.calls, (usage) => usage?.calls ?? 0) },
      { title: t.errors, times, counts: true, linkAt, lines: lines(t.errors, (usage) => usage?.failures ?? 0, errorColour) },
      {
        title: t.latency,
        times,
        lines: [
          ...lines('p50', (usage) => (usage?.calls ? usage.p50_ms : null)),
          ...lines('p95', (usage) => (usage?.calls ? usage.p95_ms : null), colours[2], true),
        ],
      },
    ];
  }, [series, skill, seconds, points, t]);
  return (
    <div className="pair">
      {charts.map((chart) => (
        <Card key={chart.title} title={chart.title}>
          <Plot {...chart} />
        </Card>
      ))}
    </div>
  );
}

function Plot({ title, times, lines, counts, linkAt }: Chart) {
  const t = useTexts();
  const format = useFormat();
  const look = useStore(theme);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const { color, borderTopColor, fontFamily } = getComputedStyle(element);
    const axis = { stroke: color, font: `11px ${fontFamily}`, ticks: { show: false }, grid: { stroke: borderTopColor, width: 1 } };
    const [first = 0, second = 0] = times;
    const step = second - first;
    const timeZone = step > 3600 ? 'UTC' : undefined;
    const dateOf = (time: number, parts: Intl.DateTimeFormatOptions) =>
      new Date(time * 1000).toLocaleString(format.locale, { ...parts, timeZone, hourCycle: 'h23' });
    const [day, hour] = [
      { month: 'short', day: 'numeric' },
      { hour: '2-digit', minute: '2-digit' },
    ] as const;
    const amount = (n: number) => (counts ? format.count(n) : format.duration(n));
    const bars = counts && lines.length === 1;
    const plot = new uPlot(
      {
        width: element.clientWidth,
        height,
        padding: [8, 16, 0, 0],
        cursor: { y: false, drag: { x: false }, sync: { key: 'health' } },
        scales: {
          x: { range: (_, from, to) => [from - step / 2, to + step / 2] },
          y: { range: (_, _least, most) => [0, most * 1.1 || 1] },
        },
        axes: [
          {
            ...axis,
            size: 28,
            space: 70,
            grid: { show: false },
            values: (_, ticks, _axis, _room, apart) => ticks.map((time) => dateOf(time, apart < 86400 ? hour : day)),
          },
          { ...axis, size: 54, ...(counts && { incrs: wholeSteps }), values: (_, ticks) => ticks.map(amount) },
        ],
        series: [
          { label: t.time, value: (_, time: number | null) => (time === null ? '' : dateOf(time, timeZone ? day : { ...day, ...hour })) },
          ...lines.map(({ label, colour, dashed }) => ({
            label,
            stroke: colour,
            value: (_: uPlot, n: number | null) => (n === null ? '' : amount(n)),
            ...(bars
              ? { fill: colour, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.7, 24] }) }
              : { width: 2, dash: dashed ? [5, 4] : [], spanGaps: true, points: { show: !counts, size: 4, fill: colour } }),
          })),
        ],
      },
      [times, ...lines.map(({ values }) => values)],
      element,
    );
    const linkUnderCursor = () => {
      const point = plot.cursor.idx ?? -1;
      return lines.some(({ values }) => values[point]) ? linkAt?.(times[point] ?? 0) : undefined;
    };
    plot.over.addEventListener('mousemove', () => (plot.over.style.cursor = linkUnderCursor() ? 'pointer' : ''));
    plot.over.addEventListener('click', () => {
      const link = linkUnderCursor();
      if (link) go(link);
    });
    const observer = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [times, lines, counts, linkAt, format, t, look]);
  return <div ref={frame} className="plot" role="img" aria-label={title} />;
}
