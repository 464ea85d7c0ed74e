import {
  Panel,
  ReactFlowProvider,
  useReactFlow,
  useViewportStore,
  type Edge,
  type NodeChangeset,
  type Viewport,
  ViewportPortal,
} from '@xyflow/react';
import { MousePointerClick, WandSparkles } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type DragEvent, type KeyboardEvent } from 'react';
import type { Status } from '../api/types';
import { Canvas, Overview } from '../graph/Canvas';
import type { RoutedEdge } from '../graph/RoutedWire';
import { Button } from '../ui/controls';
import { Empty } from '../ui/feedback';
import { handleOf, newInputPort, NodeView, portOf, rowsOf, type FlowNode } from './NodeView';
import { dragged } from './Palette';
import { drop, framing, keep, overflows, revealing, routes, tidy, type Chosen, type Places } from './places';
import type { Session } from './session';
import { useTexts } from './texts';
import { inputKey, isStep, type CardNode, type Drawing, type Wire } from './types';

interface Props {
  session: Session;
  drawing: Drawing;
  /** The text can no longer be read, and the drawing is of an earlier one. */
  stale: boolean;
  selected?: string;
  statuses?: Map<string, Status>;
  onSelect: (key?: string) => void;
}

const nodeTypes = { card: NodeView };
/** Preact gives an SVG element the attribute tabIndex as it is spelled, which means nothing there. */
const focusable = { tabindex: 0 } as Edge['domAttributes'];

const idOf = ({ from, to, kind }: Wire) => JSON.stringify([from, to, kind]);

export default function Board(props: Props) {
  return (
    <ReactFlowProvider>
      <Surface {...props} />
    </ReactFlowProvider>
  );
}

function Surface({ session, drawing, stale, selected, statuses, onSelect }: Props) {
  const t = useTexts();
  const flow = useReactFlow();
  // Until someone places a node, they are all laid out anew after each change.
  const [lastChosen, setChosen] = useState<Chosen>();
  const empty = !drawing.nodes.some(isStep);
  const chosen = empty ? undefined : lastChosen;
  const [sizes, setSizes] = useState(new Map<string, { width: number; height: number }>());
  const [selectedWire, setSelectedWire] = useState<string>();
  const paneWidth = useViewportStore(({ width }) => width);
  const paneHeight = useViewportStore(({ height }) => height);
  const pane = useMemo(() => ({ width: paneWidth, height: paneHeight }), [paneWidth, paneHeight]);
  const places = useMemo(() => (chosen ? keep(chosen, drawing) : tidy(drawing, pane)), [chosen, drawing, pane]);
  // A renamed node is known by its place in the drawing just before, so the chosen places must keep up with each change.
  useEffect(() => setChosen((last) => last && { nodes: drawing.nodes, places: keep(last, drawing) }), [drawing]);
  const corners = useMemo(() => routes(drawing, places), [drawing, places]);
  const rows = useMemo(() => drawing.nodes.map((node) => ({ node, rows: rowsOf(node, drawing.wires) })), [drawing]);

  const nodes = rows.map((data): FlowNode => ({
    id: data.node.key,
    type: 'card',
    data: { ...data, status: statuses?.get(data.node.key) },
    position: places.get(data.node.key) ?? { x: 0, y: 0 },
    measured: sizes.get(data.node.key),
    selected: data.node.key === selected,
    ariaLabel: isStep(data.node) ? t.stepNamed(data.node.key) : t.kinds[data.node.kind],
  }));
  const edges = drawing.wires.map((wire, i): RoutedEdge => {
    const { from, to, kind } = wire;
    const problem = drawing.nodes.find(({ key }) => key === to.node)?.slots.find(({ port }) => port === to.port)?.problem;
    return {
      id: idOf(wire),
      type: 'routed',
      source: from.node,
      sourceHandle: handleOf(from.port),
      target: to.node,
      targetHandle: handleOf(to.port),
      data: { corners: corners[i] ?? [] },
      domAttributes: focusable,
      selected: idOf(wire) === selectedWire,
      className: `wire ${kind} ${problem ? 'faulty' : ''} ${selected === from.node || selected === to.node ? 'near' : ''}`,
      ariaLabel: t.wire([from.node, from.port].join(' ').trim(), [to.node, to.port].join(' ')),
    };
  });

  // The view follows the drawing until someone moves it.
  const framed = useRef<Viewport>();
  const lastShape = useRef('');
  const lastPlaces = useRef<Places>();
  // The node that was last chosen or added is brought into view once, and stays there while the view follows.
  const inFocus = useRef<{ key?: string; selected?: string; nodes: CardNode[] }>({ nodes: drawing.nodes });
  useEffect(() => {
    const [last, now] = [framed.current, flow.getViewport()];
    const moved = last && Math.abs(now.x - last.x) + Math.abs(now.y - last.y) + 100 * Math.abs(now.zoom - last.zoom) > 1;
    const shape = `${drawing.nodes.length} ${paneWidth}`;
    const arranging = chosen && lastShape.current === shape;
    lastShape.current = shape;
    const before = inFocus.current;
    const added = drawing.nodes.length > before.nodes.length ? drawing.nodes.findLast(isStep)?.key : undefined;
    const fresh = added ?? (selected === before.selected ? undefined : selected);
    inFocus.current = { key: fresh ?? before.key, selected, nodes: drawing.nodes };
    if (!flow.viewportInitialized || !paneWidth) return;
    if (moved || arranging) {
      if (fresh) void flow.setViewport(revealing(fresh, drawing, places, pane, now));
      return;
    }
    const whole = framing(drawing, places, pane);
    const isSameLayout = last && lastPlaces.current === places;
    lastPlaces.current = places;
    framed.current = revealing(inFocus.current.key ?? '', drawing, places, pane, isSameLayout ? last : whole);
    void flow.setViewport(framed.current);
  }, [flow, chosen, drawing, places, pane, paneWidth, selected]);

  const onNodesChange = (changeset: NodeChangeset<FlowNode>) => {
    const changes = [...changeset];
    const moves = changes.flatMap((c) => (c.type === 'position' && c.position ? [[c.id, c.position] as const] : []));
    const measures = changes.flatMap((c) => (c.type === 'dimensions' && c.dimensions ? [[c.id, c.dimensions] as const] : []));
    if (moves.length > 0) setChosen({ nodes: drawing.nodes, places: new Map([...places, ...moves]) });
    if (measures.length > 0) setSizes((all) => new Map([...all, ...measures]));
    for (const change of changes) if (change.type === 'select' && change.selected) onSelect(change.id);
  };

  const onDrop = (event: DragEvent) => {
    const given = event.dataTransfer.getData(dragged);
    if (!given) return;
    event.preventDefault();
    const point = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    session.apply({ op: 'add', text: given.slice('skill:'.length) }).then((after) => {
      const added = after?.nodes.findLast(isStep);
      if (after && added) setChosen(drop(added, point, after, places));
    }, session.fail);
  };

  const wire = drawing.wires.find((each) => idOf(each) === selectedWire);
  const cut =
    wire && (wire.kind === 'plain' || wire.kind === 'after') && (() => session.edit({ op: 'disconnect', ...wire.to, from: wire.from }));
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key !== 'Delete' && key !== 'Backspace') return;
    if (cut) cut();
    else if (!wire && drawing.nodes.some((node) => node.key === selected && isStep(node))) session.edit({ op: 'remove', node: selected });
  };

  return (
    <>
      <div className="board" ref={(board) => board?.toggleAttribute('inert', stale)}>
        <Canvas
          nodes={nodes}
          edges={edges}
          nodeTypes={nodeTypes}
          fitView={false}
          panOnScroll
          deleteKeyCode={null}
          selectionKeyCode={null}
          multiSelectionKeyCode={null}
          panActivationKeyCode={null}
          nodesDraggable={!empty}
          selectNodesOnDrag={false}
          connectionRadius={28}
          isValidConnection={({ source, target }) => source !== target}
          onNodesChange={onNodesChange}
          onEdgesChange={(changes) => setSelectedWire([...changes].flatMap((c) => (c.type === 'select' && c.selected ? [c.id] : []))[0])}
          onNodeClick={(_, { id }) => onSelect(id)}
          onPaneClick={() => onSelect()}
          onConnect={({ source, sourceHandle, target, targetHandle }) => {
            const from = { node: source, port: portOf(sourceHandle) };
            const to = { node: target, port: portOf(targetHandle) };
            session.edit(source === inputKey && from.port === newInputPort ? { op: 'expose', ...to } : { op: 'connect', ...to, from });
          }}
          onDragOver={(event) => event.dataTransfer.types.includes(dragged) && event.preventDefault()}
          onDrop={onDrop}
          onKeyDown={onKeyDown}
        >
          {empty && (
            <ViewportPortal>
              <div className="board-target">
                <Empty icon={MousePointerClick} title={t.empty} hint={t.emptyHint} />
              </div>
            </ViewportPortal>
          )}
          {!empty && overflows(drawing, places, pane) && <Overview />}
          <Panel position="bottom-right" className="row">
            {cut && <Button onClick={cut}>{t.cut}</Button>}
            {chosen && (
              <Button
                icon={WandSparkles}
                onClick={() => {
                  framed.current = undefined;
                  setChosen(undefined);
                }}
              >
                {t.tidy}
              </Button>
            )}
          </Panel>
        </Canvas>
      </div>
      {stale && (
        <p className="board-note notice tone-warn" role="status">
          {t.stale}
        </p>
      )}
    </>
  );
}
