// A profile's samples as trees and tables of methods.
import { simple } from "./format";
import { overlaps, type Stretch } from "./state";
import type { Profile, ProfiledMethod } from "./types";

const NO_METHOD = -1;
const NO_CALLS = new Map<number, Call>();

/** The calls of one method on one path. */
export class Call {
  weight = 0;
  /** Its weight in the stretch with which this one is compared. */
  before = 0;
  tiers: Record<string, number> = {};
  children = NO_CALLS;

  constructor(readonly method = NO_METHOD) {}

  child(method: number) {
    if (this.children === NO_CALLS) this.children = new Map();
    let child = this.children.get(method);
    if (!child) this.children.set(method, (child = new Call(method)));
    return child;
  }

  add(weight: number, before: number, tier?: string) {
    this.weight += weight;
    this.before += before;
    if (tier && weight > 0) this.tiers[tier] = (this.tiers[tier] ?? 0) + weight;
  }
}

export const nameOf = (method: ProfiledMethod) =>
  method.label ?? `${method.class}.${method.method}`;
export const shortNameOf = (method: ProfiledMethod) =>
  method.label ?? `${simple(method.class)}.${method.method}`;

export interface MethodRow {
  index: number;
  self: number;
  total: number;
  selfBefore: number;
}

export class Calls {
  readonly tree = new Call();
  private readonly totals: Float64Array;
  private readonly earlier: Float64Array;
  /** Those with any weight, but for the root. */
  private readonly nodes: number[] = [];

  constructor(
    readonly profile: Profile,
    stretch?: Stretch,
    baseline?: Stretch,
  ) {
    this.totals = this.weigh(stretch);
    this.earlier = baseline ? this.weigh(baseline) : new Float64Array(this.totals.length);
    this.tree.add(this.totals[0], this.earlier[0]);
    for (let node = 1; node < this.totals.length; node++)
      if (this.totals[node] > 0 || this.earlier[node] > 0) this.nodes.push(node);
    const calls = new Array<Call>(this.totals.length).fill(this.tree);
    for (const node of this.nodes) {
      const [method, , , tier] = this.placeOf(node);
      calls[node] = calls[this.parentOf(node)].child(method);
      calls[node].add(this.totals[node], this.earlier[node], tier);
    }
  }

  /** Each with those below it. A node comes after its parent. */
  private weigh(stretch?: Stretch) {
    const { cells, nodes, startMillis, sliceMillis } = this.profile;
    const weights = new Float64Array(nodes.length / 2);
    for (let i = 0; i < cells.length; i += 3) {
      const from = startMillis + cells[i] * sliceMillis;
      if (overlaps(stretch, from, from + sliceMillis)) weights[cells[i + 1]] += cells[i + 2];
    }
    for (let node = weights.length - 1; node > 0; node--)
      weights[this.parentOf(node)] += weights[node];
    return weights;
  }

  private parentOf = (node: number) => this.profile.nodes[2 * node];
  private placeOf = (node: number) => this.profile.places[this.profile.nodes[2 * node + 1]];
  private isLabel = (method: number) => this.profile.methods[method].label !== undefined;

  /** Leaves out those that lie below another that passes, so that nothing counts twice. */
  private outermost(passes: (method: number) => boolean) {
    const isCovered = new Uint8Array(this.totals.length);
    return this.nodes.filter((node) => {
      const isBelow = isCovered[this.parentOf(node)] === 1;
      isCovered[node] = isBelow || passes(this.placeOf(node)[0]) ? 1 : 0;
      return isCovered[node] === 1 && !isBelow;
    });
  }

  weightOf(passes: (method: number) => boolean) {
    return this.outermost(passes).reduce((sum, node) => sum + this.totals[node], 0);
  }

  /** A tree that grows from the method to its callers, and on to theirs. */
  callersOf(method: number) {
    const root = new Call();
    for (const start of this.outermost((other) => other === method)) {
      root.add(this.totals[start], this.earlier[start]);
      for (let node = start, call = root; node !== 0; node = this.parentOf(node)) {
        const [caller, , , tier] = this.placeOf(node);
        call = call.child(caller);
        call.add(this.totals[start], this.earlier[start], tier);
      }
    }
    return root;
  }

  /** Where in the method the weight lies, with that of the calls that it makes there. */
  inside(method: number) {
    const all = new Call(method);
    const byPc = new Map<number, number>();
    const inlined = new Set<number>();
    for (const node of this.nodes) {
      const [own, pc, , tier] = this.placeOf(node);
      const parent = this.parentOf(node);
      if (tier === "inlined" && parent !== 0 && this.placeOf(parent)[0] === method)
        inlined.add(own);
      if (own !== method) continue;
      all.add(this.totals[node], 0, tier);
      byPc.set(pc, (byPc.get(pc) ?? 0) + this.totals[node]);
    }
    const shares = new Map([...byPc].map(([pc, weight]) => [pc, weight / all.weight]));
    return { all, shares, inlined: [...inlined] };
  }

  methods() {
    const rows = new Map<number, MethodRow>();
    const open = new Set<number>();
    const visit = (call: Call) => {
      const index = call.method;
      if (this.isLabel(index)) return call.children.forEach(visit);
      const row = rows.get(index) ?? { index, self: 0, total: 0, selfBefore: 0 };
      rows.set(index, row);
      row.self += call.weight;
      row.selfBefore += call.before;
      for (const child of call.children.values()) {
        if (this.isLabel(child.method)) continue;
        row.self -= child.weight;
        row.selfBefore -= child.before;
      }
      const isOutermost = !open.has(index);
      if (isOutermost) row.total += call.weight;
      open.add(index);
      call.children.forEach(visit);
      if (isOutermost) open.delete(index);
    };
    this.tree.children.forEach(visit);
    return [...rows.values()];
  }

  collapsed() {
    const lines: string[] = [];
    const visit = (call: Call, callers: string) => {
      const path = callers + nameOf(this.profile.methods[call.method]).replace(/[;\p{Cc}]/gu, "_");
      let self = call.weight;
      for (const child of call.children.values()) {
        self -= child.weight;
        visit(child, `${path};`);
      }
      if (self > 0) lines.push(`${path} ${self}\n`);
    };
    this.tree.children.forEach((call) => visit(call, ""));
    return lines.join("");
  }
}
